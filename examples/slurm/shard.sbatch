#!/usr/bin/env bash
# shard.sbatch FILE.ini FOLDER: one task of the array that split-sweep.sh submits.
# Each task gets a whole node, since another job would share the node's memory bandwidth.
#SBATCH --job-name=ksweep-shard
#SBATCH --nodes=1
#SBATCH --exclusive
#SBATCH --mem=0
#SBATCH --requeue
#SBATCH --open-mode=append
set -u
experiment=$1 folder=$2

# With --resume, a task that is preempted and requeued goes on where it stopped.
runner run "$experiment" --shard auto --resume -o "$folder/shard-%s.csv"
status=$?

# merge.sbatch needs the exit status, because a CSV alone does not say whether it is complete.
echo "$status" >"$folder/shard-$SLURM_ARRAY_TASK_ID.exit"

# Status 3 means that every case of this shard was skipped, which is not a failure of the sweep.
exit $((status == 3 ? 0 : status))
