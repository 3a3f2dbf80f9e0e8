apiVersion: keda.sh/v1alpha1
kind: TriggerAuthentication
metadata:
  name: redis
spec:
  secretTargetRef:
    - parameter: password
      name: redis
      key: password
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: worker
spec:
  scaleTargetRef:
    name: worker
  minReplicaCount: 0
  maxReplicaCount: 50
  pollingInterval: 10
  cooldownPeriod: 300
  fallback:
    failureThreshold: 3
    replicas: 1
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        scaleDown:
          # A task that loses its worker starts again, so scale down slowly.
          stabilizationWindowSeconds: 1800
  triggers:
    # The backlog is read from Redis, so it needs no worker, and it counts running
    # batches too, so it is above zero for as long as any sweep is unfinished.
    - type: redis
      metricType: AverageValue
      metadata:
        address: redis.kernsweep.svc:6379
        listName: kernsweep:backlog
        listLength: "2" # a worker's jobs
        activationListLength: "0"
      authenticationRef:
        name: redis
