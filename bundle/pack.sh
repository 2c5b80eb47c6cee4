#!/usr/bin/env bash
# pack.sh TARBALL FOLDER_NAME SOURCE_TREE PROGRAM...: the work of `make bundle`, in the build tree.
set -euo pipefail
tarball=$1 name=$2 source=$3
shift 3

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
root=$stage/$name
mkdir -p "$root"/{lib,libexec/backends,trial}

# Peers stay out of backends/, where `backend = all` would find them.
for program; do
    case $program in
        bundle/*) install "$program" "$root/trial/" ;;
        *) install "$program" "$root/libexec/$program" ;;
    esac
done

# glibc, the GPU's driver and the toolkit are not bundled: they must be the node's own. Every other library
# gets a folder of its own, so that runner.sh can choose among them.
of_the_node='^(ld-linux.*|libc|libm|libmvec|libdl|librt|libpthread|libcuda|libcudart|libnvrtc)\.so'
ldd "$@" | awk '$2 == "=>" { print $1, $3 }' | sort -u | while read -r library path; do
    [[ $library =~ $of_the_node ]] || install -D -m 644 "$path" "$root/lib/${library%.so*}/$library"
done

install "$source/bundle/runner.sh" "$root/runner"
install "$source/bundle/gpu-trial" "$root/"
install -m 644 "$source"/bundle/{carries.ini,targets.awk,targets.ini} "$root/trial/"
cp -R "$source"/{CHANGELOG.md,README.md,configs,docs} "$root/"
mkdir "$root/examples"
cp -R "$source/examples/kernels" "$root/examples/"
ln -s ../configs ../examples "$root/libexec/" # where the runner finds them by name
chmod -R u+w "$root"

tar -czf "$tarball" -C "$stage" --owner=0 --group=0 "$name"
echo "$tarball: $(du -h "$tarball" | cut -f 1)"
