#!/usr/bin/env bash
# Submits four shards into DIR, kills the second in the middle of its work and requeues it, and waits
# for the merge. It needs a Slurm, such as that of cluster.sh.
#
#   requeue.sh DIR [options of `wavesmith run`]
set -euo pipefail

dir=$1
ids=$("$(dirname "$0")/../../recipes/slurm/submit.sh" 4 "$@")
task=${ids% *}_2
is_queued() { [ -n "$(squeue --noheader "$@" 2>/dev/null)" ]; }

until grep -qs '^  "kernels": [1-9]' "$dir/shard-2/campaign.json"; do
  is_queued --jobs="$task"
  sleep 0.1
done
# Frozen, it cannot heed the SIGTERM with which Slurm begins, and so dies as if its node had.
process="--out $(realpath "$dir")/shard-2\$"
pkill -STOP --full -- "$process"
grep -q '"finished": false' "$dir/shard-2/campaign.json"
scontrol requeuehold "$task"
pkill -KILL --full -- "$process" || true
while is_queued --jobs="$task" --states=running,completing; do sleep 0.2; done
# A node refuses a job's new credential in the second in which it revoked the old one, and Slurm then
# holds the job for ever. It would itself let two minutes pass.
sleep 2
scontrol release "$task"
scontrol update JobId="$task" StartTime=now

while is_queued; do sleep 0.5; done
