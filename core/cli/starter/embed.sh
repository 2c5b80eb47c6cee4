#!/bin/sh
# embed.sh SOURCE_TREE FILE...: prints the C table `ks_starter_files` (files.h) of those files.
set -eu
cd "$1"
shift

echo '#include "core/cli/starter/files.h"'
echo 'const struct ks_starter_file ks_starter_files[] = {'
for file; do
    echo "{\"${file##*/starter}\","
    sed -e 's/[\\"?]/\\&/g' -e 's/.*/"&\\n"/' "$file"
    echo '},'
done
echo '};'
echo "const size_t ks_starter_file_count = $#;"
