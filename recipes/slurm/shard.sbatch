#!/usr/bin/env bash
# One task of the array that submit.sh starts. A task that is requeued resumes where it was.
#SBATCH --job-name=wavesmith
#SBATCH --requeue
#SBATCH --open-mode=append
# The signal stops the campaign five minutes before the job's time limit, so that it can write its reports.
#SBATCH --signal=B:TERM@300
set -euo pipefail

wavesmith=$1 dir=$2 shards=$3
shift 3
exec "$wavesmith" run "$@" --offline \
  --shard "$SLURM_ARRAY_TASK_ID/$shards" --out "$dir/shard-$SLURM_ARRAY_TASK_ID"
