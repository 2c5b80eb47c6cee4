#!/usr/bin/env bats
# `runner machine`, the column `machine`, and what `report` and `compare` make of them.
# shellcheck disable=SC2154 # `run --separate-stderr` sets stderr
load common
load gpu
load results

RECORD='cores=2 cpus=2 l1=2x32KiB l2=2x1MiB l3=1x32MiB memory=8GiB numa_nodes=1 kernel=6.1 governor=none'
TWO_NODES='pack:2 [numa(memory=160MiB)] l3:1(size=1MiB) l2:1(size=131072) l1d:1(size=16384) core:1 pu:1'

survey() {
    runner machine --force -o out.csv --set backend=cpu-omp --set repeat=1 --set scale_repeat=no \
        --set warmup=0 "$@"
}

# on LINE...: writes made-up rows into made.csv, with $RECORD as their machine.
on() {
    results made.csv "${@/#/machine=\'$RECORD\' }"
}

# staircase NANOSECONDS...: lines for `on`, for sizes that go up fourfold from 4 KiB.
staircase() {
    local size=4096 time
    for time; do
        echo "experiment=latency workload=chase size=$size times=$time latency_ns=$time"
        size=$((4 * size))
    done
}

card() {
    runner report made.csv -o - | sed -n '/<pre>/,/<\/pre>/p' | sed 's/<[^>]*>//g' | tr -s ' '
}

@test "machine: each row records the cores that it may use, their caches, the memory and the system" {
    HWLOC_SYNTHETIC='pack:2 [numa(memory=4GiB)] l3:1(size=16MiB) l2:4(size=1MiB) l1d:1(size=49152) core:1 pu:2' \
        faulty none
    [[ $(column machine) == "cores=8 cpus=16 l1=8x48KiB l2=8x1MiB l3=2x16MiB memory=8GiB numa_nodes=2 kernel=$(uname -r) governor="?* ]]

    taskset -c "$(taskset -cp $$ | grep -oE '[0-9]+$')" runner run -q --force -o out.csv \
        --set backend=cpu-omp --set workload=copy --set elements=1 --set repeat=1
    [[ $(column machine) == "cores=1 cpus=1 "* ]]
}

@test "machine: a GPU's row has its memory and cache too, and its sizes follow from those" {
    use_stand_in
    brief --set backend=cuda --set workload=copy --set elements=1
    [[ $(column machine) == *" device_memory=4GiB device_cache=256KiB" ]]

    run -0 runner machine -n --set backend=cuda --section bandwidth
    equal "$(grep -oP 'size=\K\d+' <<<"$output" | xargs)" "65536 268435456"
}

@test "machine: the sizes follow the caches, for one core and for all" {
    export HWLOC_SYNTHETIC='[numa(memory=64GiB)] l3:1(size=128MiB) l2:8(size=1MiB) l1d:1(size=32768) core:1 pu:1'
    sizes() {
        runner machine -n --set backend=cpu-omp --section "$1" | grep -oP 'size=\K\d+' | numfmt --to=iec | xargs
    }

    equal "$(sizes 'one core')" "16K 128K 4.0M 512M"
    equal "$(sizes bandwidth)" "128K 1.0M 32M 512M"
    [[ $(sizes latency) == "4.0K 8.0K 16K "*" 32M 64M 256M 512M" ]]
    run -2 runner machine -n --section 'numa *'
}

@test "machine: it prints a card, and writes an ordinary CSV that resumes" {
    export HWLOC_SYNTHETIC=${TWO_NODES#pack:2 }
    run -0 --separate-stderr survey --set loads=1000

    [[ $output =~ one\ core\ +all\ cores\ +latency ]]
    equal "$(grep -cE '^  (L[123]|memory) .* GB/s .* GB/s .* ns$' <<<"$output")" 4
    equal "$(grep -cE '^  (peak|balance|to device|from device|launch) +.*[0-9]' <<<"$output")" 5
    equal "${lines[-1]}" out.csv

    cp out.csv whole.csv
    sed -i '$d' out.csv
    runner machine -q -o out.csv --resume --set backend=cpu-omp --set repeat=1 --set scale_repeat=no \
        --set warmup=0 --set loads=1000
    equal "$(cells out.csv experiment case)" "$(cells whole.csv experiment case)"
}

@test "machine: with several NUMA nodes it measures from each to each" {
    export HWLOC_SYNTHETIC=$TWO_NODES
    run -0 --separate-stderr survey --section 'numa *' --set loads=1000

    equal "$(column workload cpu-omp.cpu_node cpu-omp.memory_node status)" \
        "$(echo {chase,reduce}'|'{0,1}'|'{0,1}'|ok')"
    holds 'message.startswith("1 thread")'
    [[ $output =~ memory\ of\ node\ 0\ +memory\ of\ node\ 1 ]]
    equal "$(grep -cE '^  cores of node [01]( .* GB/s, .* ns){2}$' <<<"$output")" 2
}

@test "machine: rows that belong on no card get the usual summary" {
    run -0 --separate-stderr survey --section launch --set cache=cold
    contains "$output" "[launch]"
}

@test "machine: a NUMA node that is not there is a skipped row" {
    run -3 brief --set backend=cpu-omp --set workload=copy --set elements=8 --set cpu-omp.cpu_node=999
    holds '"NUMA node 999 has no CPU" in message'
    run -3 brief --set backend=cpu-omp --set workload=copy --set elements=8 --set cpu-omp.memory_node=999
    holds '"cannot be bound to NUMA node 999" in message'
}

@test "machine: it takes no file, refuses an unknown backend, and ignores a machine.ini of the user's" {
    run -2 runner machine out.csv
    contains "$output" "the output is named with -o"
    run -2 runner machine --set backend=cpu-mop
    contains "$output" "did you mean 'cpu-omp'"
    run -2 runner machine --set backend=
    contains "$output" "'backend' has no value"
    run -2 runner machine --set 'backend=cpu-omp, cpu-omp as twin' --section typo
    [[ $output == *"there are [latency] [bandwidth] [one core] [peak] [transfer] [launch]" ]]

    echo broken >machine.ini
    runner machine -n --set backend=cpu-omp
}

@test "card: each figure comes from the row that suits its level" {
    local steps
    mapfile -t steps < <(staircase 1 1 3 4 6 12 14 80 90)
    on "${steps[@]}" \
        'experiment=bandwidth workload=reduce passes=auto size='{'32768 bytes=400000','262144 bytes=200000','8388608 bytes=90000','268435456 bytes=20000'}' times=1' \
        'experiment=bandwidth workload=reduce passes=auto a.threads=1 size=16384 bytes=210000 times=1' \
        'experiment=bandwidth workload=reduce size=268435456 bytes=999000 times=1' \
        'experiment=mine workload='{'reduce passes=2 bytes=1000','chase latency_ns=7'}' size=536870912 times=1' \
        'workload=transfer direction=to_device memory=pinned size=64 bytes=64 times=0.001' \
        'workload=fma flops='{'100000 times=1','100000 dtype=f64 times=2'} \
        'workload=transfer direction='{'to_device* bytes=8000','from_device bytes=7000'}' memory=pinned times=1' \
        'workload=launch wait='{'each* times=5','last times=0.25'}

    equal "$(card)" 'a on node1: Some CPU
 size one core all cores latency
 L1 2 x 32 KiB 210 GB/s 400 GB/s 1 ns
 L2 2 x 1 MiB - 200 GB/s 4 ns
 L3 32 MiB - 90 GB/s 12 ns
 memory 8 GiB - 20 GB/s 90 ns
 peak 100 GFLOP/s in f32; 50 GFLOP/s in f64
 balance 5 flops a byte in f32; 2.5 flops a byte in f64
 to device 8 GB/s pinned
 from device 7 GB/s pinned
 launch 5 us waiting for each; 250 ns waiting for the last'
}

@test "card: it says where the latencies contradict the reported caches" {
    local steps
    mapfile -t steps < <(staircase 1 1 3 4 6 12 80 85 90)
    on "${steps[@]}"
    contains "$(card)" "L3 is reported as 32 MiB, but the latency steps up after 4 MiB."
    [[ $(card) != *"L1 is"* && $(card) != *"L2 is"* ]]

    mapfile -t steps < <(staircase 1 1 3 4 6 85 88 89 90)
    on "${steps[@]}"
    contains "$(card)" "L3 is reported as 32 MiB, but the latency shows no step from it to memory."

    on 'experiment=latency workload=chase '{'size=4096 latency_ns=1','size=65536 latency_ns=4','size=8388608 latency_ns=12'}
    [[ $(card) == *"4 ns"* && $(card) != *"is reported"* ]]
}

@test "card: it says where the sweep's own baseline contradicts a peak" {
    on 'workload=fma flops=210000 times=1 peak_gflop_per_s=449' \
        'workload=fma dtype=f64 flops=200000 times=1 peak_gflop_per_s=224'
    contains "$(card)" "peak 210 GFLOP/s in f32; 200 GFLOP/s in f64"
    contains "$(card)" "The peak in f32 is too low: the same sweep also measured 449 GFLOP/s."
    [[ $(card) != *"in f64 is too low"* ]]

    # A slow row that the card does not show is no reason for doubt.
    on 'workload=fma peak_gflop_per_s=449 times=1 '{'size=1024 flops=210000','size=2048 flops=440000'}
    contains "$(card)" "peak 440 GFLOP/s in f32"
    [[ $(card) != *"too low"* ]]
}

@test "card: a damaged or hostile record leaves the report sound" {
    local record
    for record in 'l1=0x0KiB l2=x l3=99999999999999999999x9TiB memory=-1' 'l1=1x1B+ l2=+' '<script>x</script>'; do
        results made.csv "machine='$record' experiment=latency workload=chase latency_ns=5 size="{4096,8192}
        runner report made.csv -o page.html
        run -1 grep -F '<script' page.html
    done
}

@test "report: the machine, the latency staircase, and the caches on size charts" {
    need_program gnuplot
    local steps
    mapfile -t steps < <(staircase 1 1 3 4 6 12 14 80 90)
    on "${steps[@]}" 'experiment=second workload=copy size='{16384,4194304}
    runner report made.csv -o page.html

    contains "$(cat page.html)" ">$RECORD<"
    equal "$(sed '/id="experiment-2"/,$d' page.html | grep -oE '>(L[123]|ns \(log scale\))<' | sort | xargs)" \
        ">L1< >L2< >L3< >ns (log scale)<"
    equal "$(sed -n '/id="experiment-2"/,$p' page.html | grep -oE '>L[123]<' | xargs)" ">L1< >L2<"
    run -1 grep Roofline page.html
}

@test "report: the roofline has a ceiling for each level that was measured, and otherwise for copy" {
    need_program gnuplot
    local kernel='workload=mine source=1 flops=2048 peak_gflop_per_s=100 times=1'
    roofline() {
        runner report made.csv -o - | sed -n '/<h2>Roofline/,$p' | sed '/<title>/d; s/<[^>]*>/\n/g' | grep -E 'GB/s|mine|peak' | paste -sd '|'
    }

    on "$kernel" 'experiment=mine workload=reduce passes=2 size=64 bytes=128 times=1'
    equal "$(roofline)" 'on node1; the peak is 100 GFLOP/s|mine|copy of 1 KiB: 20 GB/s'

    on "$kernel" 'experiment=bandwidth workload=reduce passes=auto size='{'32768 bytes=400000','268435456 bytes=20000'}' times=1'
    equal "$(roofline)" 'on node1; the peak is 100 GFLOP/s|mine|L1: 400 GB/s|memory: 20 GB/s'
}

@test "compare: it notes what has changed of the machine, and gives a latency in nanoseconds" {
    results old.csv "machine='$RECORD' workload=chase latency_ns=5 times=10"
    results new.csv "machine='${RECORD/6.1 governor=none/6.8 governor=powersave}' workload=chase latency_ns=10 times=20"

    run runner compare old.csv new.csv
    contains "$output" "machine changed from 'kernel=6.1 governor=none' to 'kernel=6.8 governor=powersave'"
    contains "$output" "5 -> 10 ns"

    results more.csv "machine='$RECORD device_cache=1MiB' workload=chase latency_ns=5 times=10"
    run runner compare old.csv more.csv
    contains "$output" "machine changed from '$RECORD' to '$RECORD device_cache=1MiB'"

    run runner compare old.csv old.csv
    [[ $output != *"machine changed"* ]]
}

@test "machine: a dtype for the peak leaves the bandwidths their own" {
    need_backend cpu-omp
    local usual dtype
    usual=$(survey -n | grep workload=reduce)
    contains "$usual" '[bandwidth] workload=reduce dtype=i32'
    for dtype in f64 f32,f64; do
        equal "$(survey -n --set "dtype=$dtype" | grep workload=reduce)" "$usual"
    done
    equal "$(survey -n --set dtype=f64 | grep -o 'fma dtype=[^ ]*')" 'fma dtype=f64'
    equal "$(survey -n --set dtype=i64 | grep workload=reduce)" "${usual//i32/i64}"
}
