apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: kernsweep
resources:
  - redis.yaml
  - worker.yaml
  - autoscaler.yaml # needs KEDA; without it, use kubectl scale
images:
  - name: kernsweep
    newName: registry.example.org/kernsweep # where you pushed deploy/Dockerfile's image
    newTag: "1"
