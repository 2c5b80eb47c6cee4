#!/bin/sh
# embed.sh SOURCE_TREE FILE...: prints the C table `gpu_files` (programs.h) of those kernel files.
set -eu
cd "$1"
shift

echo '#include "plugins/gpu/programs.h"'
echo 'const struct gpu_file gpu_files[] = {'
for file; do
    echo "{\"${file#plugins/gpu/}\","
    sed -e 's/[\\"?]/\\&/g' -e 's/.*/"&\\n"/' "$file"
    echo '},'
done
echo '{NULL, NULL}};'
