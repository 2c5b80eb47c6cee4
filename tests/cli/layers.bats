#!/usr/bin/env bats
# No folder reaches against the flow of docs/architecture.md.
load common

# used_by FOLDER: the folders whose headers it includes, core's by their own names.
used_by() {
    grep -rhoE --include='*.[ch]' --include='*.cu' '^#include "(core/[a-z]+|workloads|plugins)/' "$SOURCE/$1" |
        sed -E 's|.*["/]([a-z]+)/$|\1|' | grep -vxE "util|${1##*/}" | sort -u | paste -sd ' '
}

@test "layers: each folder of core uses what the architecture page says" {
    for folder in "$SOURCE"/core/*/; do
        name=$(basename "$folder")
        documented=$(awk -F '|' -v row=" \`$name\` " '$2 == row { print $4 }' "$SOURCE/docs/architecture.md")
        equal "$name: $(used_by "core/$name")" "$name: $(tr -d '`' <<<"$documented" | xargs)"
    done
}

@test "layers: workloads and plugins see neither the runner nor each other" {
    equal "$(used_by workloads)" ''
    equal "$(used_by plugins)" ''
    equal "$(used_by native)" ''
    equal "$(used_by system)" ''
}
