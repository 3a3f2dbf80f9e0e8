#!/bin/bash
# Sixteen workers, which leave when the work runs out. Submit the sweep first, then:
#   export KERNSWEEP_REDIS=redis://HOST:6379 KERNSWEEP_REDIS_PASSWORD=...
#   sbatch deploy/slurm.sh
#SBATCH --job-name=kernsweep
#SBATCH --array=1-16
#SBATCH --ntasks=1
#SBATCH --cpus-per-task=4
#SBATCH --mem=8G
#SBATCH --time=04:00:00
#SBATCH --requeue
#SBATCH --signal=B:TERM@60
set -euo pipefail

: "${KERNSWEEP_REDIS:?set it to the URL of a Redis that the nodes can reach}"
# exec lets the worker itself receive the signal that comes before the time limit.
exec kernsweep worker --jobs "$SLURM_CPUS_PER_TASK" --memory "$((SLURM_MEM_PER_NODE * 9 / 10))MiB" --exit-when-idle 5m
