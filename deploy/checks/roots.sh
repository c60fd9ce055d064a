# shellcheck shell=bash
# Throwaway Debian roots for the checks in this folder. Sourced; needs root, mmdebstrap and qemu-user-static.

PROJECT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
ROOTS=${WALLWATCH_ROOTS:-/var/tmp/wallwatch-roots}
MIRROR=${DEBIAN_MIRROR:-http://deb.debian.org/debian}
HOST_ARCH=$(dpkg --print-architecture)

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

step() { echo "== $*"; }

# Starts the calling script again in namespaces of its own, so that no mount or host name outlives it.
isolate() {
    [[ $EUID == 0 ]] || fail "this check builds a Debian root, so run it with sudo"
    [[ -v WALLWATCH_ISOLATED ]] || WALLWATCH_ISOLATED=1 exec unshare --mount --uts -- "$BASH" "$0" "$@"
}

# use_root SUITE ARCH [LABEL]: sets ROOT, building it unless an earlier check has.
use_root() {
    local suite=$1 arch=$2
    ROOT=$ROOTS/$suite-$arch${3:+-$3}
    [[ $arch == "$HOST_ARCH" ]] || emulate_arm64
    [[ -e $ROOT/.built ]] || build_root "$suite" "$arch"
    mkdir -p "$ROOT/project"
    mount --bind -o ro "$PROJECT" "$ROOT/project"
    mount -t tmpfs tmpfs "$ROOT/run"
    mount -t proc -o ro proc "$ROOT/proc"
    mount -t sysfs -o ro sysfs "$ROOT/sys"
    [[ $arch == "$HOST_ARCH" ]] || describe_a_pi_4
    cp /etc/hosts /etc/resolv.conf "$ROOT/etc/"
    cp /etc/ssl/certs/ca-certificates.crt "$ROOT/etc/host-certificates.crt"
}

inside() {
    env -i PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin HOME=/root LANG=C.UTF-8 \
        DEBIAN_FRONTEND=noninteractive PIP_CERT=/etc/host-certificates.crt PIP_COMPILE=0 \
        QEMU_CPU=cortex-a72 \
        ${PIP_INDEX_URL:+"PIP_INDEX_URL=$PIP_INDEX_URL"} "$(command -v chroot)" "$ROOT" "$@"
}

emulate_arm64() {
    local table=/proc/sys/fs/binfmt_misc
    [[ -e $table/register ]] || mount -t binfmt_misc binfmt_misc "$table"
    [[ -e $table/qemu-aarch64 ]] || cat /usr/lib/binfmt.d/qemu-aarch64.conf >"$table/register"
}

# qemu 7 shows the host's /proc/cpuinfo, and onnxruntime crashes on reading an x86 there.
describe_a_pi_4() {
    local core
    for ((core = 0; core < $(nproc --all); core++)); do
        printf '%s\t: %s\n' processor "$core" Features "fp asimd evtstrm crc32 cpuid" "CPU implementer" 0x41 \
            "CPU architecture" 8 "CPU variant" 0x0 "CPU part" 0xd08 "CPU revision" 3
        echo
    done >"$ROOT/run/cpuinfo"
    mount --bind "$ROOT/run/cpuinfo" "$ROOT/proc/cpuinfo"
}

build_root() {
    local suite=$1 arch=$2 options=()
    step "Building $ROOT"
    [[ ! -e $ROOT ]] || fail "$ROOT is half built: delete it"
    mkdir -p "$ROOTS"
    [[ $suite != bookworm ]] || options+=(--hook-dir=/usr/share/mmdebstrap/hooks/merged-usr)
    # Decompressing would be most of the emulated work, so the host's own dpkg-deb does it.
    # shellcheck disable=SC2016
    [[ $arch == "$HOST_ARCH" ]] || options+=(--extract-hook='
        mkdir -p "$1/usr/lib64" && ln -sfn usr/lib64 "$1/lib64" && cp /usr/bin/dpkg-deb "$1/usr/sbin/" &&
        ldd /usr/bin/dpkg-deb | grep -o "/[^ ]*" | xargs cp --parents -t "$1/usr"')
    mmdebstrap --mode=root --variant=apt --architectures="$arch" --skip=check/qemu,cleanup/apt/lists \
        --dpkgopt=force-unsafe-io --dpkgopt='path-exclude=/usr/share/doc/*' \
        --dpkgopt='path-exclude=/usr/share/man/*' --dpkgopt='path-exclude=/usr/share/locale/*' \
        --aptopt='Acquire::Languages "none"' "${options[@]}" "$suite" "$ROOT" "deb $MIRROR $suite main"
    # The root shares the host's network, so no package may start its daemon.
    printf '#!/bin/sh\nexit 101\n' | install -m 755 /dev/stdin "$ROOT/usr/sbin/policy-rc.d"
    printf '[DEFAULT]\nbyte-compile = none\n' | install -D -m 644 /dev/stdin "$ROOT/etc/python3/debian_config"
    touch "$ROOT/.built"
}
