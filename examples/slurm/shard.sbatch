#!/usr/bin/env bash
# shard.sbatch FILE.ini FOLDER: one task of the array that split-sweep.sh submits.
# A node to itself, since a neighbour would share its memory bandwidth.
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

# For merge.sbatch: a CSV alone does not say whether it is complete.
echo "$status" >"$folder/shard-$SLURM_ARRAY_TASK_ID.exit"

# 3: every case of this shard was skipped, which says nothing against the sweep.
exit $((status == 3 ? 0 : status))
