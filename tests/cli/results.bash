# results FILE CASE...: writes a made-up result file; results.py describes a case.
results() {
    printf '%s\n' "${@:2}" | python3 -S "$BATS_TEST_DIRNAME/results.py" >"$1"
}
