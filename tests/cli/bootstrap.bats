#!/usr/bin/env bats
# Which packages bootstrap asks for. A copy of it runs beside scripts that install and build nothing.

load common

# packages_with DRIVER...: prints the packages, one on each line, on a machine with those OpenCL drivers.
packages_with() {
    local folder driver
    folder=$(mktemp -d -p "$PWD")
    mkdir "$folder/scripts" "$folder/vendors"
    for driver; do
        touch "$folder/vendors/$driver.icd"
    done
    cp "$SOURCE/bootstrap" "$folder"
    # shellcheck disable=SC2016 # the script's own arguments
    printf '#!/bin/sh\nprintf "%%s\\n" "$@"\n' >"$folder/scripts/install-packages"
    chmod +x "$folder/scripts/install-packages"
    ln -s /bin/true "$folder/autoreconf"
    ln -s /bin/true "$folder/configure"
    ln -s /bin/true "$folder/make"
    PATH=$folder:$PATH OCL_ICD_VENDORS=$folder/vendors "$folder/bootstrap"
}

@test "bootstrap: PoCL is installed unless there is an OpenCL driver other than Mesa's" {
    equal "$(packages_with | grep icd$)" pocl-opencl-icd
    equal "$(packages_with mesa rusticl | grep icd$)" pocl-opencl-icd
    equal "$(packages_with mesa nvidia | grep -xE 'gcc|.*icd')" gcc
}

@test "bootstrap: it installs the tools of check" {
    equal "$(packages_with nvidia | grep -xE 'clang|libomp-dev|oclgrind' | xargs)" 'clang libomp-dev oclgrind'
}
