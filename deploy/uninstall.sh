#!/bin/bash
# Removes what install.sh put in place, except apt's packages, the host name and the Wi-Fi country.
set -euo pipefail

DEPLOY=$(cd "$(dirname "$0")" && pwd)

refuse() {
    echo "uninstall.sh: $*" >&2
    exit 2
}

is_booted() { [[ -d /run/systemd/system ]]; }

case $* in
'' | --erase) ;;
-h | --help)
    echo "Usage: sudo deploy/uninstall.sh [--erase]"
    echo "Deals, pictures and settings stay, unless --erase is given."
    exit
    ;;
*) refuse "the only option is --erase" ;;
esac
[[ $EUID == 0 ]] || refuse "run it with sudo"

for unit in wallwatch-kiosk.service wallwatch-hotspot.service wallwatch.service; do
    [[ -e /etc/systemd/system/$unit ]] || continue
    systemctl --quiet disable "$unit"
    ! is_booted || systemctl stop "$unit"
done
find "$DEPLOY/files" -type f -printf '/%P\0' | xargs -0 rm -f
rm -rf /opt/wallwatch /usr/local/libexec/wallwatch
rm -f /etc/NetworkManager/system-connections/wallwatch-hotspot.nmconnection
# The kiosk's login session outlasts its unit by some seconds.
! getent passwd wallwatch-kiosk >/dev/null || userdel --force wallwatch-kiosk

if [[ $* == --erase ]]; then
    rm -rf /var/lib/wallwatch /etc/wallwatch
    ! getent passwd wallwatch >/dev/null || userdel wallwatch
    echo "wallwatch is removed, with all its deals, pictures and settings."
else
    echo "wallwatch is removed. /var/lib/wallwatch and /etc/wallwatch are kept; --erase deletes them."
fi

# Last, since it ends a connection that came through the hotspot.
if is_booted; then
    systemctl daemon-reexec
    ! systemctl --quiet is-active NetworkManager.service || nmcli connection reload
fi
