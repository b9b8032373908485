#!/usr/bin/env bash
# Runs one campaign as a Slurm job array, and merges the shards when all have ended.
#
#   submit.sh SHARDS DIR --seed N [other options of `wavesmith run`]
#
# DIR must be on storage that the nodes share; the result is DIR/merged. Prints the ids of the array
# and of the merge job. Set WAVESMITH to the program, and SBATCH_PARTITION and the like as usual.
set -euo pipefail

if [ $# -lt 2 ] || ! [[ $1 =~ ^[1-9][0-9]*$ ]]; then
  echo "usage: $0 SHARDS DIR --seed N [options of wavesmith run]" >&2
  exit 2
fi
shards=$1
mkdir -p -- "$2/logs"
dir=$(realpath -- "$2")
shift 2
here=$(dirname -- "$(realpath -- "$0")")
wavesmith=$(realpath -- "$(command -v "${WAVESMITH:-wavesmith}")")

array=$(sbatch --parsable --array="1-$shards" --output="$dir/logs/shard-%a.log" \
  "$here/shard.sbatch" "$wavesmith" "$dir" "$shards" "$@")
array=${array%%;*}
# A shard that finds a bug exits with 1, and a lost shard must be reported, so the merge runs either way.
merge=$(sbatch --parsable --dependency="afterany:$array" --output="$dir/logs/merge.log" \
  "$here/merge.sbatch" "$wavesmith" "$dir")
echo "$array ${merge%%;*}"
