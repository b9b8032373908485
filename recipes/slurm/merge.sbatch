#!/usr/bin/env bash
# The job that submit.sh starts after the array. Its exit code is the campaign's.
#SBATCH --job-name=wavesmith-merge
#SBATCH --cpus-per-task=1
set -euo pipefail

wavesmith=$1 dir=$2
# A shard that never got as far as saving is left for the merge to name as missing.
shopt -s nullglob
states=("$dir"/shard-*/state.json)
exec "$wavesmith" merge "${states[@]%/state.json}" --out "$dir/merged"
