# A fleet on one machine, with its traces at http://127.0.0.1:16686.
#   export KERNSWEEP_REDIS_PASSWORD=$(openssl rand -hex 16)
#   docker compose -f deploy/compose.yaml up --detach --scale worker=4
name: kernsweep

services:
  redis:
    image: redis:7.4-alpine
    command:
      - redis-server
      - --appendonly
      - "yes"
      - --maxmemory-policy
      - noeviction
      - --requirepass
      - ${KERNSWEEP_REDIS_PASSWORD:?set it to a password of your choice}
    ports:
      - 127.0.0.1:6379:6379
    volumes:
      - redis:/data
    environment:
      REDISCLI_AUTH: ${KERNSWEEP_REDIS_PASSWORD}
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 2s
      start_period: 2m
    restart: unless-stopped

  worker:
    image: kernsweep
    pull_policy: build
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    command: [worker, --jobs, "1", --memory, 1800MiB, --listen, ":9090"]
    environment:
      KERNSWEEP_REDIS: redis://redis:6379
      KERNSWEEP_REDIS_PASSWORD: ${KERNSWEEP_REDIS_PASSWORD}
      OTEL_EXPORTER_OTLP_ENDPOINT: http://jaeger:4318
    depends_on:
      redis:
        condition: service_healthy
    deploy:
      replicas: 2
      resources:
        limits:
          memory: 2g
    read_only: true
    cap_drop: [ALL]
    stop_grace_period: 30s
    restart: unless-stopped

  jaeger:
    image: jaegertracing/jaeger:2.10.0
    ports:
      - 127.0.0.1:16686:16686
      - 127.0.0.1:4318:4318
    restart: unless-stopped

volumes:
  redis:
