#!/usr/bin/env bash
# Run a command beside a private one-node Slurm, which listens on loopback and ends with it.
#   tools/with_slurm.sh snakemake --profile profiles/slurm
# Needs Debian's munge, slurmctld, slurmd and slurm-client. It touches nothing under /etc.
set -euo pipefail
export PATH="$PATH:/usr/sbin"
state=$(mktemp -d)
chmod 755 "$state"
daemons=()
stop() {
  scancel --me 2>/dev/null || true
  kill "${daemons[@]}" 2>/dev/null || true
  wait
  rm -rf "$state"
}
export SLURM_CONF="$state/slurm.conf"
trap stop EXIT

read -r controller_port node_port < <(python3 -c '
import socket
listeners = [socket.create_server(("127.0.0.1", 0)) for _ in range(2)]
print(*(listener.getsockname()[1] for listener in listeners))')

# Snakemake clears SLURM_CONF inside a job, where srun still needs it.
mkdir "$state/bin"
printf '#!/bin/sh\nSLURM_CONF=%s exec %s "$@"\n' "$SLURM_CONF" "$(command -v srun)" >"$state/bin/srun"
chmod 755 "$state/bin/srun"
export PATH="$state/bin:$PATH"
cat >"$SLURM_CONF" <<CONF
ClusterName=loopback
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=$controller_port
SlurmdPort=$node_port
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
AuthInfo=socket=$state/munge.socket
StateSaveLocation=$state/controller
SlurmdSpoolDir=$state/node
SlurmctldPidFile=$state/slurmctld.pid
SlurmdPidFile=$state/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
ReturnToService=2
NodeName=localhost NodeAddr=127.0.0.1 CPUs=4 RealMemory=16000
PartitionName=main Nodes=localhost Default=YES State=UP
CONF
mkdir "$state/controller" "$state/node"

(umask 077 && head -c 128 /dev/urandom >"$state/munge.key")
munged --foreground --force --socket="$state/munge.socket" --key-file="$state/munge.key" \
  --pid-file="$state/munged.pid" --seed-file="$state/munged.seed" >"$state/munged.log" 2>&1 &
daemons+=($!)
wait_until() {
  for _ in $(seq 150); do "$@" && return; sleep 0.2; done
  echo "Slurm did not start:" >&2
  tail "$state"/*.log >&2
  exit 1
}
node_is_idle() { [[ $(sinfo --noheader --format=%T 2>/dev/null) == idle ]]; }
wait_until test -S "$state/munge.socket"
slurmctld -D >"$state/slurmctld.log" 2>&1 &
daemons+=($!)
slurmd -D -N localhost >"$state/slurmd.log" 2>&1 &
daemons+=($!)
wait_until node_is_idle

"$@"
