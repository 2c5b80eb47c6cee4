#!/usr/bin/env bash
# Measures two builds of a backend in one sweep, publishes the comparison, and fails unless it shows
# that there is no regression.
#
#     gate.sh FILE.ini BASE.so CHANGE.so FOLDER [runner option...]
#     gate.sh bench.ini base/mine.so change/mine.so out --set rounds=20
#
# FOLDER gets results.csv, comparison.md and comparison.html. The Markdown is added to the file
# $GITHUB_STEP_SUMMARY, and `gh` posts it on the pull request $PULL_REQUEST, where these are set.
# $THRESHOLD is in percent. Exits as `runner compare --strict` does. `runner` must be on PATH.
set -euo pipefail

if (($# < 4)); then
    echo "usage: ${0##*/} FILE.ini BASE.so CHANGE.so FOLDER [runner option...]" >&2
    exit 2
fi
experiment=$1 base=$2 change=$3 folder=$4
shift 4
markdown=$folder/comparison.md

compare() {
    runner compare "$folder/results.csv" --by backend --baseline base --strict \
        --threshold "${THRESHOLD:-5}" -o "$1"
}

mkdir -p "$folder"
rm -f "$folder/results.csv" "$markdown" "$folder/comparison.html"

# `runner run` exits 1 if a case fails. The comparison then says whether the change broke that case.
status=0
runner run "$experiment" --quiet -o "$folder/results.csv" --set rounds=10 \
    --set "backend=$(realpath -m "$base") as base, $(realpath -m "$change") as change" "$@" || status=$?
if ((status <= 1)); then
    status=0
    compare "$markdown" || status=$?
fi

if ((status <= 1)); then
    compare "$folder/comparison.html" >/dev/null || true
else
    echo "**No comparison:** the runner exited with $status. The job's log says why." >"$markdown"
fi

if [[ -n ${GITHUB_STEP_SUMMARY:-} ]]; then
    cat "$markdown" >>"$GITHUB_STEP_SUMMARY"
fi
# A pull request from a fork may have a read-only token. A failure to post must not fail the gate.
if [[ -n ${PULL_REQUEST:-} ]]; then
    gh pr comment "$PULL_REQUEST" --body-file "$markdown" ||
        echo "${0##*/}: could not post the comment" >&2
fi
exit "$status"
