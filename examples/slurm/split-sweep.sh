#!/usr/bin/env bash
# Splits one sweep over a job array, and merges the shards into FOLDER/merged.csv.
#
#     split-sweep.sh SHARDS FILE.ini FOLDER [sbatch option...]
#     split-sweep.sh 8 sweep.ini out --partition=gpu --gpus=1 --time=2:00:00
#
# Prints the id of the merging job. If a shard runs out of time, give the same command again: the
# rows that exist are kept. `runner` must be on PATH, and FOLDER on a shared file system.
set -euo pipefail

if (($# < 3)) || [[ ! $1 =~ ^[1-9][0-9]*$ ]]; then
    echo "usage: ${0##*/} SHARDS FILE.ini FOLDER [sbatch option...]" >&2
    exit 2
fi
shards=$1 experiment=$2 folder=$3
shift 3
recipes=$(dirname "$(readlink -f "$0")")

# A mistake in the file shows now, and not after hours in the queue.
runner run "$experiment" --dry-run --quiet >/dev/null

# Slurm does not make the folder of a job's log.
mkdir -p "$folder"
rm -f "$folder"/shard-*.exit

# --parsable prints ID or ID;CLUSTER. `afterany` waits for all of the array, however its tasks end.
array=$(sbatch --parsable --array="1-$shards" --output="$folder/shard-%a.log" "$@" \
    "$recipes/shard.sbatch" "$experiment" "$folder")
merge=$(sbatch --parsable --output="$folder/merge.log" "$@" --dependency="afterany:${array%;*}" \
    "$recipes/merge.sbatch" "$shards" "$folder")
echo "${merge%;*}"
