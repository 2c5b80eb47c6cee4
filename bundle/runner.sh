#!/usr/bin/env bash
# Starts the bundled runner. The node's drivers, compiler and gnuplot inherit its search path, and may need
# newer libraries than the bundle has. So a bundled library goes on that path only if the node's own is
# missing or too old.
here=$(dirname "$(readlink -f "$0")")

# search_path FOLDER...
search_path() {
    local IFS=:
    set -- "$@" ${LD_LIBRARY_PATH:+"$LD_LIBRARY_PATH"}
    echo "$*"
}

# all_resolve FOLDER...: succeeds if, with these folders on the path, the loader finds every library and
# symbol of the runner and its backends. It asks the loader as `ldd -r` does.
all_resolve() {
    local report
    report=$(cd "$here/libexec" && backends=(backends/*.so) &&
        LD_LIBRARY_PATH=$(search_path "$@") LD_PRELOAD=${backends[*]} LD_TRACE_LOADED_OBJECTS=1 LD_BIND_NOW=1 \
            LD_WARN=1 ./runner 2>&1) &&
        [[ ! $report =~ 'not found'|'undefined symbol'|'no version information'|'cannot be preloaded' ]]
}

needed=()
if ! all_resolve; then
    untried=("$here"/lib/*)
    for folder in "${untried[@]}"; do
        untried=("${untried[@]:1}")
        all_resolve "${needed[@]}" "${untried[@]}" || needed+=("$folder")
    done
fi

((${#needed[@]} == 0)) || LD_LIBRARY_PATH=$(search_path "${needed[@]}")
export LD_LIBRARY_PATH
exec -a "$0" "$here/libexec/runner" "$@"
