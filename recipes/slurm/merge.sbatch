#!/usr/bin/env bash
# The job that submit.sh starts after the array. Its exit code is the campaign's.
#SBATCH --job-name=wavesmith-merge
#SBATCH --cpus-per-task=1
set -euo pipefail

wavesmith=$1 dir=$2
# Leave out any shard that never saved its state. The merge then reports it as missing.
shopt -s nullglob
states=("$dir"/shard-*/state.json)
exec "$wavesmith" merge "${states[@]%/state.json}" --out "$dir/merged"
