#!/usr/bin/env bats
# What a backend does to its process, its locale or the terminal stays there.
load common
load kernels
load results

# write_posix KERNEL_BODY: writes k.kernel, which runs that C code and then copies x to y.
write_posix() {
    write_c "$1 $EACH y[i] = x[i];" "$EACH y[i] = x[i];"
    sed -i '1i #include <locale.h>\n#include <signal.h>\n#include <unistd.h>' k.c
}

# This forks one child that stays in the worker's process group, and one that leaves it. Their ids go into
# the file `children`.
FORK='for (int j = 0; j < 2; j++) { int child = fork(); if (child == 0) { if (j) setsid(); for (;;) pause(); }
    while (j && getsid(child) != child) {} FILE *f = fopen("children", "a"); fprintf(f, "%d\n", child); fclose(f); }'

is_gone() {
    [[ $(ps -o stat= -p "$1") != [^Z]* ]]
}

# on_terminal COMMAND...: what it writes to a terminal.
on_terminal() {
    python3 -c 'import pty, sys; pty.spawn(sys.argv[1:])' "$@" </dev/null
}

@test "supervisor: a kernel that forks and aborts is crashed, and its children end" {
    write_posix "$FORK abort();"
    run -1 on_cpu k.kernel --set timeout=60s
    holds 'status == "crashed" and "signal 6" in message'
    equal "$(wc -l <children)" 2
    for child in $(<children); do is_gone "$child"; done
}

@test "supervisor: children end with a run that went well, and the shell's own are spared" {
    write_posix "static int calls; if (calls++ == 0) { $FORK }"
    bash -c 'setsid sleep 30 & echo $! >spared; exec runner k.kernel -q -o out.csv --set repeat=1' 3>&-
    equal "$(column status)" ok
    for child in $(<children); do is_gone "$child"; done
    kill "$(<spared)"
}

@test "supervisor: a worker's children die with a killed supervisor" {
    write_posix 'if (fork() == 0) { FILE *f = fopen("child", "w"); fprintf(f, "%d\n", getpid()); fclose(f); } for (;;) pause();'
    runner k.kernel -q -o out.csv 3>&- &
    eventually test -s child
    kill -KILL $!
    eventually is_gone "$(<child)"
}

@test "supervisor: a job that is suspended whole does not time out, and its samples are taken again" {
    write_posix 'static int calls; if (++calls == 12) { fclose(fopen("timing", "w")); usleep(300000); } usleep(2000);'
    on_cpu k.kernel --set repeat=1
    rm -f timing
    runner k.kernel -q --force -o out.csv --set repeat=20 --set scale_repeat=no --set warmup=0 --set timeout=2s 3>&- &
    supervisor=$!
    eventually test -e timing
    worker=$(pgrep -P "$supervisor")
    kill -STOP -- "$supervisor" "-$worker"
    sleep 2.5
    kill -CONT -- "$supervisor" "-$worker"
    wait "$supervisor"
    holds 'status == "ok" and max_us < 2e6'
}

@test "supervisor: running out of memory exits 2 with a message" {
    [[ -z ${ASAN_OPTIONS:-} ]] || skip 'a sanitizer needs a vast address space'
    results one.csv 'size=1'
    python3 -c '
header, row = open("one.csv").read().splitlines()
print(header)
for size in range(60000):
    print(row.replace("size=1 ", f"size={size} "))' >big.csv
    starved() (
        ulimit -v "$1"
        runner "${@:2}"
    )
    for kilobytes in 16000 20000 24000; do
        for command in 'compare big.csv big.csv' 'merge big.csv -o all.csv --force' 'report big.csv -o -' \
            'run -n --set backend=cpu-omp --set workload=saxpy --set elements=1..900000+1'; do
            read -ra words <<<"$command"
            run -2 starved "$kilobytes" "${words[@]}"
            contains "$output" memory
        done
    done
}

@test "supervisor: a backend's escape codes do not reach the terminal" {
    export KSWEEP_PLUGIN_PATH=$BUILD/tests/backends
    run -1 faulty escapes
    contains "$output" 'red ]0;title'
    contains "$output" 'wiped   2J'
    output+=$(runner list backends faulty; runner check faulty -q --workload fill --set faulty.fault=escapes 2>&1; cat out.csv)
    contains "$output" 'faulty: for tests'
    [[ $output != *[$'\033\a']* && $output != *$'\xc2\x9b'* ]]
}

@test "supervisor: ours do not reach a dumb one" {
    write_c 'no C'
    TERM=xterm on_terminal runner k.kernel -o smart.csv >smart
    TERM=dumb on_terminal runner k.kernel -o dumb.csv >plain
    grep -q $'\033' smart
    contains "$(<plain)" '1/1'
    contains "$(<plain)" 'k.c:'
    run -1 grep $'\033' plain
}

@test "supervisor: numbers do not follow a locale that a kernel sets" {
    mkdir locales
    localedef -i de_DE -f ISO-8859-1 locales/de_DE 2>/dev/null || skip 'the sources of locales are not installed'
    write_posix 'if (setlocale(LC_ALL, "de_DE") == NULL) abort();'
    for mode in --in-process --quiet; do
        LOCPATH=$PWD/locales on_cpu k.kernel "$mode" --set elements=100,200 --set repeat=11
        holds 'status == "ok" and near(gb_per_s, bytes_moved / median_us / 1e3)'
    done
}
