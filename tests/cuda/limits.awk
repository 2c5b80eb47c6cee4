# Reads `nm --print-size --radix=d` of a compiled program, and prints a line for each function:
#     ADDRESS SHARED_BYTES MOST_THREADS
# Only the __shared__ arrays in a function's own body count. Their symbols start with the function's.

$3 ~ /^[tT]$/ {
    address[$4] = $1 + 0
}

$4 ~ /^_ZZ/ && ($3 ~ /^[bB]$/ || $4 ~ /stand_in_most_threads$/) {
    size[$4] = $2 + 0
}

END {
    for (name in address) {
        prefix = "_ZZ" (name ~ /^_Z/ ? substr(name, 3) : length(name) name) "E"
        shared = 0
        threads = 1024
        for (variable in size) {
            if (variable == prefix "21stand_in_most_threads") {
                threads = size[variable] < threads ? size[variable] : threads
            } else if (index(variable, prefix) == 1) {
                shared += size[variable]
            }
        }
        if (shared > 49152) {
            print "Entry function '" name "' uses too much shared data" > "/dev/stderr"
            exit 1
        }
        print address[name], shared, threads
    }
}
