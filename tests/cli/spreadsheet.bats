#!/usr/bin/env bats
# A real run's CSV goes through LibreOffice Calc and back.
load common

# calc LOCALE FILTER ARGUMENT...: LibreOffice with a profile of its own.
calc() {
    LC_ALL=$1.UTF-8 soffice --headless "-env:UserInstallation=file://$BATS_FILE_TMPDIR/profile" \
        --infilter="CSV:$2" "${@:3}" >/dev/null 2>&1
}

# round_trip STYLE DELIMITER LOCALE LANGUAGE_ID
round_trip() {
    need_program soffice
    need_backend cpu-omp
    cat >names.ini <<'END'
[defaults]
backend  = cpu-omp
workload = saxpy
size     = 4KiB
repeat   = 1
rounds   = 2
[=1+1]
[a,"b"]
[<script>]
[`id`]
[行列]
[-2 @ 3 May]
size = 4KiB, 1000GiB
END
    runner names.ini -q --shard 1/1 --csv-style "$1" -o run.csv

    # Delimiter, quote, UTF-8, first line, no column types, language; detect dates and the like.
    local filter
    filter="$(printf %d "'$2"),34,76,1,,$4,false,true"
    calc "$3" "$filter" --convert-to fods run.csv
    python3 "$BATS_TEST_DIRNAME/spreadsheet.py" run.csv "$2" run.fods

    calc "$3" "$filter" --convert-to "csv:Text - txt - csv (StarCalc):$filter" --outdir saved run.csv
    run -0 runner compare run.csv saved/run.csv --threshold 0
    equal "${lines[-1]}" "No regression: 6 same, 1 ok on neither side; geometric mean speedup 1.00x \
over 6 pairs (threshold 0%)."
    run -0 runner merge run.csv saved/run.csv -o both.csv
    contains "$output" 'Merged 14 rows from 2 files into both.csv; dropped 14 identical.'
}

@test "the plain style survives Calc" {
    round_trip plain , en_US 1033
}

@test "the semicolon style survives Calc with German settings" {
    round_trip semicolon ';' de_DE 1031
    grep -qE ';[0-9]+,[0-9]+;' saved/run.csv
}
