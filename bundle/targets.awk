# Reads the CSV of targets.ini and prints each target with what was measured, as the mean of its
# rounds. Exits 1 if one has no figure; a miss is a finding, not a failure.
function report(name, key, peer, peer_name, target,    rate, ratio) {
    if (!rounds[key] || !rounds[peer]) {
        printf "%-13s not measured\n", name
        unmeasured = 1
        return
    }
    rate = sum[key] / rounds[key]
    ratio = rate / (sum[peer] / rounds[peer])
    printf "%-13s %9.1f GB/s  %.3fx %-13s target %.2fx  %s\n", name, rate, ratio, peer_name, target,
        (ratio >= target ? "met" : "MISSED")
}

# No quoted cell is needed here, and they may hold commas.
{
    gsub(/"[^"]*"|\r/, "")
    count = split($0, cells, ",")
}

NR == 1 {
    for (place = 1; place <= count; place++) {
        column[cells[place]] = place
    }
}

cells[column["status"]] == "ok" {
    key = cells[column["backend"]] " " cells[column["workload"]]
    sum[key] += cells[column["gb_per_s"]]
    rounds[key]++
}

END {
    report("copy", "cuda copy", "cuda-memcpy copy", "cuMemcpyDtoD", 0.97)
    report("fill", "cuda fill", "cuda copy", "copy", 0.9)
    report("saxpy", "cuda saxpy", "cuda copy", "copy", 0.9)
    report("reduce", "cuda reduce", "cuda copy", "copy", 0.9)
    report("dense gather", "cuda stencil2d", "cuda copy", "copy", 0.9)
    exit unmeasured
}
