#!/usr/bin/env bash
# Starts the bundled runner with the bundled libraries.
here=$(dirname "$(readlink -f "$0")")
export LD_LIBRARY_PATH=$here/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
exec -a "$0" "$here/libexec/runner" "$@"
