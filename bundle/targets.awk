# Reads the CSV of targets.ini and prints each target with what was measured, as the mean of its
# rounds. With -v against=cub, the CSV has primitives under both values of cuda.library.
# Exits 1 if a target has no figure; a miss is a finding, not a failure.
function report(name, key, peer, peer_name, target,    rate, ratio) {
    if (!rounds[key] || !rounds[peer]) {
        printf "%-14s not measured\n", name
        unmeasured = 1
        return
    }
    rate = sum[key] / rounds[key]
    ratio = rate / (sum[peer] / rounds[peer])
    printf "%-14s %9.1f GB/s  %.3fx %-13s target %.2fx  %s\n", name, rate, ratio, peer_name, target,
        (ratio >= target ? "met" : "MISSED")
}

# A row in which CUB fell back to our kernels does not count as a figure for CUB.
/library=none \(CUB/ {
    next
}

# Quoted cells are dropped, because they may hold commas and none is needed here.
{
    gsub(/"[^"]*"|\r/, "")
    count = split($0, cells, ",")
}

NR == 1 {
    for (place = 1; place <= count; place++) {
        column[cells[place]] = place
    }
}

NR > 1 && !seen[cells[column["workload"]]]++ {
    workloads[++workload_count] = cells[column["workload"]]
}

cells[column["status"]] == "ok" {
    key = cells[column[against == "cub" ? "cuda.library" : "backend"]] " " cells[column["workload"]]
    sum[key] += cells[column["gb_per_s"]]
    rounds[key]++
}

END {
    if (against == "cub") {
        for (place = 1; place <= workload_count; place++) {
            report(workloads[place], "none " workloads[place], "cub " workloads[place], "CUB", 0.5)
        }
        exit unmeasured
    }
    report("copy", "cuda copy", "cuda-memcpy copy", "cuMemcpyDtoD", 0.97)
    report("fill", "cuda fill", "cuda copy", "copy", 0.9)
    report("saxpy", "cuda saxpy", "cuda copy", "copy", 0.9)
    report("reduce", "cuda reduce", "cuda copy", "copy", 0.9)
    report("dense gather", "cuda stencil2d", "cuda copy", "copy", 0.9)
    exit unmeasured
}
