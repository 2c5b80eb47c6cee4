#!/usr/bin/env bats
# No folder reaches against the flow of docs/architecture.md, and no files call each other in a circle.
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

@test "layers: each part of core uses only the parts below it on the architecture page" {
    # shellcheck disable=SC2016 # Markdown's backquotes
    mapfile -t parts < <(sed -n '/^| Part /,/^$/s/^| `\([a-z/]*\)` .*/\1/p' "$SOURCE/docs/architecture.md")
    equal "$(printf '%s\n' "${parts[@]}" | grep / | sort)" \
        "$(cd "$SOURCE/core" && dirname ./*/*/*.c | cut -c 3- | grep -vx cli/starter | sort -u)"

    for index in "${!parts[@]}"; do
        for above in "${parts[@]:0:index}"; do
            run -1 grep -E "^#include \"core/$above/[a-z_]+\.h" "$SOURCE/core/${parts[index]}"/*.[ch]
        done
    done
}

@test "layers: workloads and plugins see neither the runner nor each other" {
    equal "$(used_by workloads)" ''
    equal "$(used_by plugins)" ''
    equal "$(used_by native)" ''
    equal "$(used_by system)" ''
}

# named_in_core NAMES: `FILE "STRING"` for each string of core/ that uses one of NAMES (a|b|c) as a key:
# alone but for punctuation and printf's conversions, or before an equals sign. Sentences do not count.
named_in_core() {
    local filler='(%[-.*0-9]*[a-z]+|\\.|[^"a-z_])*+'
    (cd "$SOURCE" && grep -roP --include='*.[ch]' "'(\\\\.|[^'\\\\])'|\"(\\\\.|[^\"\\\\])*\"" core) |
        grep -iP "^[^:]*:\"($filler($1)$filler\"$|(.*\W)?($1) ?=)" | sed 's/:/ /' | LC_ALL=C sort -u
}

@test "layers: no file of core knows a workload's parameter by name" {
    names=$(runner list workloads | awk '/^ / && $1 !~ /^(dtype|size|elements|shape)$/ { print $1 }' |
        sort -u | paste -sd '|')
    contains "|$names|" '|passes|'

    # These mean the memory of a machine, a check of memory and its method, and a value of a compiler's flag.
    equal "$(named_in_core "$names")" 'core/analysis/machine/hierarchy.c "memory"
core/analysis/machine/record.c "memory"
core/analysis/results/series.h "memory"
core/cli/list.c "memory"
core/measure/tools.c "memory"
core/measure/tools.c "pattern"
core/sweep/check/summary.c "method"'
}

# made EXPRESSION: its value in the build's Makefile, which knows what is linked and what is left over.
made() {
    MAKEFLAGS='' make -s -C "$BUILD" -o Makefile --eval "made: ; @echo $1" made
}

# objects_of FILE: the object files of a program or an archive, and of the archives that it links.
objects_of() {
    local name=${1//[^[:alnum:]]/_} file
    for file in $(made "\$(${name}_OBJECTS) \$(${name}_LDADD)"); do
        case $file in
        *.o) echo "$file" ;;
        *.a) objects_of "$file" ;;
        esac
    done
}

# uses OBJECT...: `USER DEFINER` for each pair of them where one needs a function or data of the other.
uses() {
    (cd "$BUILD" && nm -APg "$@") | awk '
        { sub(/:$/, "", $1) }
        $3 == "U" { needs[$1, $2]; next }
        { definer[$2] = $1 }
        END {
            for (need in needs) {
                split(need, part, SUBSEP)
                if (part[2] in definer) print part[1], definer[part[2]]
            }
        }'
}

@test "layers: the files of the runner and of each backend call one way" {
    programs=$(made "\$(bin_PROGRAMS) \$(backend_PROGRAMS)")
    contains "$programs" backends/cpu-omp.so

    for program in $programs; do
        mapfile -t objects < <(objects_of "$program")
        uses "${objects[@]}" >pairs
        grep -q '/lib[a-z0-9]*_a-' pairs # the archives were found
        tsort pairs >/dev/null # fails, and names the files, if they form a circle
    done
}
