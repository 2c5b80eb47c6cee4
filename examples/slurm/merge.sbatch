#!/usr/bin/env bash
# merge.sbatch SHARDS FOLDER: the job that follows the array of split-sweep.sh.
# Exits 1 if a case failed, and 2, with nothing merged, if a shard is incomplete.
#SBATCH --job-name=ksweep-merge
#SBATCH --nodes=1
set -euo pipefail
shards=$1 folder=$2
files=() unfinished=() status=0

for ((shard = 1; shard <= shards; shard++)); do
    files+=("$folder/shard-$shard.csv")
    case $(cat "$folder/shard-$shard.exit" 2>/dev/null) in
        0 | 3) ;;
        1) status=1 ;;
        *) unfinished+=("$shard") ;;
    esac
done

if ((${#unfinished[@]} > 0)); then
    echo "Unfinished shards: ${unfinished[*]}. See their logs, and run split-sweep.sh again." >&2
    exit 2
fi

runner merge "${files[@]}" --force -o "$folder/merged.csv"
((status == 0)) || echo "Some cases failed: see the columns status and message." >&2
exit "$status"
