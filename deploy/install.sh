#!/bin/bash
# Takes a fresh 64-bit Raspberry Pi OS Lite to a working table. Running it again upgrades, and keeps the data.
set -euo pipefail
umask 022

DEPLOY=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
PROJECT=$(dirname "$DEPLOY")
RELEASES=/opt/wallwatch
ENVIRONMENT=/etc/wallwatch/environment
HOTSPOT=/etc/NetworkManager/system-connections/wallwatch-hotspot.nmconnection
LEAST_FREE_MB=2000

usage() {
    cat <<END
Usage: sudo deploy/install.sh [OPTION...]

  --name NAME      The host name, as in table-4. Phones find it at NAME.local.
  --country CODE   Where the Wi-Fi is used, as in PL. The radio is off until this is set once.
  --camera CAMERA  pi (the default), usb:N, a URL, or a video file's full path.
                   For a URL with a password, give ask, and type it unseen when asked.
  --mains 50|60    The mains frequency, against flicker from lamps. The default is 50.
  --no-kiosk       No display is attached. --kiosk undoes it.
  --no-hotspot     Never raise a Wi-Fi hotspot. --hotspot undoes it.

An option that is left out keeps its value from the last run.
END
}

refuse() {
    echo "install.sh: $*" >&2
    exit 2
}

say() { echo "== $*"; }

# An image being prepared, or a chroot, has no systemd to talk to.
is_booted() { [[ -d /run/systemd/system ]]; }

read_options() {
    name='' country='' camera='' mains='' kiosk='' hotspot=''
    while (($#)); do
        case $1 in
        --name=* | --country=* | --camera=* | --mains=*)
            set -- "${1%%=*}" "${1#*=}" "${@:2}"
            continue
            ;;
        --name | --country | --camera | --mains)
            [[ ${2-} && $2 != --* ]] || refuse "$1 needs a value"
            printf -v "${1#--}" %s "$2"
            shift
            ;;
        --kiosk | --hotspot) printf -v "${1#--}" yes ;;
        --no-kiosk | --no-hotspot) printf -v "${1#--no-}" no ;;
        -h | --help) usage && exit ;;
        *) refuse "there is no option $1; see --help" ;;
        esac
        shift
    done
    if [[ $camera == ask ]]; then
        read -rs -p "The camera's URL, with its password: " camera && echo >&2
        [[ $camera ]] || refuse "no camera was given"
    fi
    name=${name,,} country=${country^^}
    local LC_ALL=C
    [[ $name =~ ^([a-z0-9]([a-z0-9-]{0,20}[a-z0-9])?)?$ ]] ||
        refuse "--name takes up to 22 letters a to z, digits and inner hyphens, as in table-4"
    [[ $country =~ ^([A-Z]{2})?$ ]] || refuse "--country takes two letters, as in PL"
    [[ $mains =~ ^(50|60)?$ ]] || refuse "--mains is 50 or 60"
    [[ $camera =~ ^(pi|usb:[0-9]{1,3}|(rtsps?|https?)://.+|/.+)?$ ]] ||
        refuse "--camera is pi, usb:N, an rtsp:// or http:// URL, or a video file's full path"
    [[ $camera != *[\'[:cntrl:]]* ]] || refuse "--camera cannot hold ' or a line break; in a URL, write %27"
}

recall_options() {
    # shellcheck source=/dev/null
    [[ ! -e $ENVIRONMENT ]] || source "$ENVIRONMENT"
    : "${camera:=${WALLWATCH_CAMERA:-pi}}" "${mains:=${WALLWATCH_MAINS_HZ:-50}}"
    : "${kiosk:=${WALLWATCH_KIOSK:-yes}}" "${hotspot:=${WALLWATCH_HOTSPOT:-yes}}"
}

check_system() {
    [[ $EUID == 0 ]] || refuse "run it with sudo"
    grep -qE '^VERSION_CODENAME=(bookworm|trixie)$' /etc/os-release ||
        refuse "this needs Raspberry Pi OS or Debian, Bookworm or Trixie"
    # A 32-bit Raspberry Pi OS runs a 64-bit kernel, so uname would not tell.
    [[ $(dpkg --print-architecture) == @(arm64|amd64) ]] || refuse "this needs the 64-bit Raspberry Pi OS"
    [[ -e $PROJECT/requirements.lock ]] || refuse "run it from a whole copy of the project"
    (($(df --block-size=1M --output=avail /opt | tail -1) >= LEAST_FREE_MB)) ||
        refuse "this needs $LEAST_FREE_MB MB free"
    exec 9>/run/wallwatch-install.lock
    flock --nonblock 9 || refuse "another installation is running"
}

install_packages() {
    say "Installing system packages"
    local packages=(avahi-daemon ca-certificates curl libnss-mdns python3-numpy python3-pip systemd)
    [[ $kiosk == no ]] || packages+=(cage chromium fonts-noto-cjk kbd libgl1-mesa-dri libpam-systemd xwayland)
    [[ $hotspot == no ]] || packages+=(dnsmasq-base iw network-manager wpasupplicant)
    apt-get update --error-on=any || refuse "apt cannot update: check the network, and the date ($(date +%F))"
    if [[ $camera == pi ]]; then
        apt-cache show python3-picamera2 &>/dev/null ||
            refuse "apt has no python3-picamera2, which comes with Raspberry Pi OS; name another --camera"
        packages+=(python3-picamera2)
    fi
    DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
        -o DPkg::Lock::Timeout=300 "${packages[@]}"
}

# pins NUMPY: the lock file, bent to the system's numpy, which picamera2's compiled parts were built against.
pins() {
    local bent='numpy'
    echo "numpy==$1"
    if [[ $1 == 1.* ]]; then
        echo "opencv-python-headless==4.11.0.86"
        bent+='|opencv-python-headless'
    fi
    grep -vE "^($bent)==" "$PROJECT/requirements.lock"
}

# The running release is left alone until the new one has been built and tried.
build_release() {
    say "Installing wallwatch"
    mkdir -p "$RELEASES"
    release=$(mktemp --directory "$RELEASES/release-XXXXXX")
    trap 'rm -rf "$release"; echo "install.sh: it failed, and any earlier release is as it was" >&2' EXIT
    chmod 755 "$release"
    /usr/bin/python3 -m venv --system-site-packages --without-pip "$release"
    pins "$("$release/bin/python" -c 'import numpy; print(numpy.__version__)')" >"$release/pins.txt"
    "$release/bin/python" -m pip install --no-cache-dir --only-binary :all: --no-warn-conflicts \
        --constraint "$release/pins.txt" "$PROJECT"
    [[ $camera != pi ]] || "$release/bin/python" -I -c 'import picamera2'
    # Status 3 says that it read the frames, and found no deal in so few.
    local said sample=$PROJECT/device/wallwatch_device/samples/wrong-break.mp4
    said=$("$release/bin/wallwatch" replay "$sample" --to 0.1 2>&1) || (($? == 3)) || refuse "$said"
    trap - EXIT
}

add_users() {
    local user
    for user in wallwatch wallwatch-kiosk; do
        getent passwd "$user" >/dev/null ||
            useradd --system --user-group --home-dir /nonexistent --shell /usr/sbin/nologin "$user"
    done
    usermod --append --groups video wallwatch
    install -d -o wallwatch -g wallwatch -m 700 /var/lib/wallwatch
}

# Other lines in the file are the owner's, and stay.
save_options() {
    mkdir -p "$(dirname "$ENVIRONMENT")"
    {
        printf "WALLWATCH_%s='%s'\n" CAMERA "$camera" MAINS_HZ "$mains" KIOSK "$kiosk" HOTSPOT "$hotspot"
        [[ ! -e $ENVIRONMENT ]] || sed -E '/^WALLWATCH_(CAMERA|MAINS_HZ|KIOSK|HOTSPOT)=/d' "$ENVIRONMENT"
    } | install -m 600 /dev/stdin "$ENVIRONMENT.new"
    mv "$ENVIRONMENT.new" "$ENVIRONMENT"
}

copy_files() {
    local file mode
    while read -r file; do
        [[ $file == usr/* ]] && mode=755 || mode=644
        install -D -m "$mode" "$DEPLOY/files/$file" "/$file"
    done < <(find "$DEPLOY/files" -type f -printf '%P\n')
}

set_name() {
    [[ $name ]] || {
        name=$(cat /etc/hostname)
        return
    }
    echo "$name" >/etc/hostname
    sed -i '/^127\.0\.1\.1[[:space:]]/d' /etc/hosts
    printf '127.0.1.1\t%s\n' "$name" >>/etc/hosts
    # cloud-init would put back the name that the card was written with.
    [[ ! -d /etc/cloud/cloud.cfg.d ]] || echo "preserve_hostname: true" >/etc/cloud/cloud.cfg.d/60-wallwatch.cfg
    ! is_booted || hostnamectl set-hostname "$name"
}

set_country() {
    [[ $country ]] || return 0
    command -v raspi-config >/dev/null || refuse "--country needs Raspberry Pi OS's raspi-config"
    raspi-config nonint do_wifi_country "$country" || refuse "raspi-config did not take the country $country"
}

write_hotspot() {
    ssid=wallwatch-${name:0:22} password=''
    [[ ! -e $HOTSPOT ]] || password=$(sed -n 's/^psk=//p' "$HOTSPOT")
    [[ $password ]] || password=$(head -c 10 /dev/urandom | base32 | tr '[:upper:]' '[:lower:]')
    # The Pi's radio offers WPA2 as a hotspot, without protected management frames (pmf=1 turns them off).
    install -D -m 600 /dev/stdin "$HOTSPOT" <<END
[connection]
id=wallwatch-hotspot
type=wifi
autoconnect=false

[wifi]
mode=ap
band=bg
ssid=$ssid

[wifi-security]
key-mgmt=wpa-psk
proto=rsn
pairwise=ccmp
group=ccmp
pmf=1
psk=$password

[ipv4]
method=shared
address1=10.42.0.1/24

[ipv6]
method=disabled
END
}

# switch UNIT yes|no
switch() {
    if [[ $2 == yes ]]; then
        systemctl --quiet enable "$1"
        ! is_booted || systemctl restart "$1" || refuse "$1 did not start; see: journalctl -u $1"
    else
        systemctl --quiet disable "$1"
        ! is_booted || systemctl stop "$1"
    fi
}

start_release() {
    say "Starting the table"
    # A power cut must not leave the link pointing at files that never reached the card.
    sync --file-system "$release"
    ln -sfn "$(basename "$release")" "$RELEASES/next"
    mv -T "$RELEASES/next" "$RELEASES/current"
    if is_booted; then
        systemctl daemon-reexec
        systemctl restart systemd-journald.service
        # A container has no udev, and no screen either.
        { udevadm control --reload && udevadm trigger --subsystem-match=input --settle; } || true
        ! systemctl --quiet is-active NetworkManager.service || nmcli connection reload
    fi
    switch avahi-daemon.service yes
    switch wallwatch.service yes
    switch wallwatch-hotspot.service "$hotspot"
    switch wallwatch-kiosk.service "$kiosk"
    find "$RELEASES" -maxdepth 1 -name 'release-*' ! -path "$release" -exec rm -rf {} +
}

sum_up() {
    say "Installed"
    echo "Referee's page:  https://$name.local:8470/referee"
    if [[ $hotspot == yes ]]; then
        echo "With no network: join the Wi-Fi $ssid, password $password, and open the same page."
        echo "A phone that cannot find the name there uses https://10.42.0.1:8470/referee, and pairs again."
        if is_booted && [[ $(iw reg get) == global?country\ 00* ]]; then
            echo "The hotspot cannot start until the Wi-Fi has a country: run this again with --country."
        fi
    fi
    [[ $name != raspberrypi ]] || echo "Every new Pi is called raspberrypi: give each table a --name."
    echo "Next, build four walls and run: sudo wallwatch doctor"
}

main() {
    read_options "$@"
    check_system
    recall_options
    set_country
    install_packages
    build_release
    add_users
    save_options
    copy_files
    set_name
    if [[ $hotspot == yes ]]; then write_hotspot; else rm -f "$HOTSPOT"; fi
    start_release
    sum_up
}

[[ ${BASH_SOURCE[0]} != "$0" ]] || main "$@"
