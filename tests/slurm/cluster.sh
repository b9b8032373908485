#!/usr/bin/env bash
# Starts a Slurm of two nodes on loopback, with all its files in DIR, runs a command against it, and
# stops it.
#
#   cluster.sh DIR "CONTROLLER_PORT NODE_PORT NODE_PORT" COMMAND...
set -euo pipefail

dir=$1
read -r -a ports <<<"$2"
shift 2
PATH=$PATH:/usr/sbin
user=$(id -un)
mkdir -p "$dir"/{state,spool-n1,spool-n2}

export SLURM_CONF=$dir/slurm.conf
cat >"$SLURM_CONF" <<CONF
ClusterName=loopback
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=${ports[0]}
SlurmUser=$user
SlurmdUser=$user
AuthType=auth/munge
CredType=cred/munge
AuthInfo=socket=$dir/munge.socket
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
StateSaveLocation=$dir/state
SlurmdSpoolDir=$dir/spool-%n
SlurmctldPidFile=$dir/slurmctld.pid
SlurmdPidFile=$dir/slurmd-%n.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
ReturnToService=2
NodeName=n1 NodeHostname=localhost NodeAddr=127.0.0.1 Port=${ports[1]} CPUs=1
NodeName=n2 NodeHostname=localhost NodeAddr=127.0.0.1 Port=${ports[2]} CPUs=1
PartitionName=all Nodes=n1,n2 Default=YES State=UP
CONF

daemons=()
start() {
  "${@:2}" >"$dir/$1.log" 2>&1 &
  daemons+=($!)
}
await() {
  for _ in $(seq 600); do
    "$@" && return
    sleep 0.1
  done
  echo "Slurm did not get as far as: $*" >&2
  tail "$dir"/*.log >&2
  return 1
}
has_no_jobs() { [ -z "$(squeue --noheader)" ]; }
has_both_nodes() { [ "$(sinfo --noheader --states=idle --responding --format=%D 2>/dev/null)" = 2 ]; }
stop() {
  if [ ${#daemons[@]} = 4 ] && scancel --user="$user"; then await has_no_jobs || true; fi
  kill -KILL "${daemons[@]}" 2>/dev/null || true
  wait
}
trap stop EXIT

(umask 077 && head -c 128 /dev/urandom >"$dir/munge.key")
start munged munged --foreground --force --key-file="$dir/munge.key" --socket="$dir/munge.socket" \
  --pid-file="$dir/munged.pid" --seed-file="$dir/munged.seed"
await test -S "$dir/munge.socket"
start slurmctld slurmctld -D
start n1 slurmd -D -N n1
start n2 slurmd -D -N n2
await has_both_nodes

# A job that is stuck in the queue must fail the test, and not hang it.
timeout 600 "$@" || { squeue --long >&2; tail "$dir"/*.log >&2; exit 1; }
