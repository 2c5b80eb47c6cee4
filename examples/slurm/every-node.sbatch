#!/usr/bin/env bash
# Runs one experiment on every node of the job, and names the nodes that are slower than the rest.
#
#     sbatch --nodes=16 every-node.sbatch FILE.ini [runner option...]
#
# The job fails if a node is slower, broken or did not finish. It writes nodes/HOST.csv, all.csv and
# hosts.txt into every-node-JOBID/. `runner` must be on PATH, and the current folder on a shared
# file system.
#SBATCH --job-name=ksweep-nodes
#SBATCH --ntasks-per-node=1
#SBATCH --exclusive
#SBATCH --mem=0
set -euo pipefail
experiment=${1:?usage: sbatch --nodes=N every-node.sbatch FILE.ini [runner option...]}
shift

# A requeued job keeps its id, so it resumes in the same folder. A new job starts afresh.
folder=every-node-$SLURM_JOB_ID
status=0

# Each node gets one runner, which may use all its cores. A node that fails or ends early must not
# stop the others, whatever the cluster's defaults. Several rounds are needed to detect a difference
# of a few percent.
srun --cpu-bind=none --kill-on-bad-exit=0 --wait=0 \
    runner run "$experiment" --set rounds=10 --quiet --resume -o "$folder/nodes/%h.csv" "$@" ||
    status=$?

runner merge "$folder"/nodes/*.csv --force -o "$folder/all.csv"
runner compare "$folder/all.csv" --by host | tee "$folder/hosts.txt"
exit "$status"
