#!/bin/bash
# installing.sh [SUITE [ARCH [INSTALLER OPTION...]]]: installs in a Debian root, and examines the result.
# In a root that has it already, this is an upgrade, and what the table had stored must survive.
set -euo pipefail
source "$(dirname "$0")/roots.sh"
isolate "$@"
use_root "${1:-bookworm}" "${2:-arm64}"

stored() {
    (cd "$ROOT" && find var/lib/wallwatch etc/wallwatch etc/NetworkManager/system-connections etc/hostname \
        -type f -exec sha256sum {} + | sort)
}

if [[ -L $ROOT/opt/wallwatch/current ]]; then
    step "Upgrading"
    inside runuser -u wallwatch -- sh -c 'echo kept >/var/lib/wallwatch/witness'
    before=$(stored) old=$(readlink "$ROOT/opt/wallwatch/current")
    if [[ ${2:-arm64} == "$HOST_ARCH" ]]; then
        ! inside env PIP_NO_INDEX=1 /project/deploy/install.sh &>/dev/null || fail "it installed without packages"
        [[ $(ls "$ROOT/opt/wallwatch") == current?"$old" ]] || fail "a failed upgrade changed the releases"
    fi
    inside /project/deploy/install.sh "${@:3}"
    diff <(echo "$before") <(stored) || [[ ${3-} ]] || fail "the upgrade changed data or settings"
    [[ -s $ROOT/var/lib/wallwatch/witness ]] || fail "the upgrade lost data"
    [[ ! -e $ROOT/opt/wallwatch/$old ]] || fail "the old release was left behind"
else
    step "Installing"
    install -D -m 644 "$PROJECT/device/wallwatch_device/samples/wrong-break.mp4" "$ROOT/srv/table 4.mp4"
    inside /project/deploy/install.sh --name table-4 --camera "/srv/table 4.mp4" "${@:3}"
fi

step "Verifying the units"
units=("$PROJECT"/deploy/files/etc/systemd/system/*.service)
for unit in "${units[@]##*/}"; do
    [[ -L $ROOT/etc/systemd/system/multi-user.target.wants/$unit ]] || continue
    # A key that systemd does not know is only a warning, so any output counts.
    complaints=$(inside systemd-analyze verify --man=no "/etc/systemd/system/$unit" 2>&1) || fail "$complaints"
    [[ -z $complaints ]] || fail "$complaints"
    echo "$unit"
done
[[ $(inside systemctl is-enabled wallwatch.service) == enabled ]] || fail "the service is not enabled"
inside systemd-analyze security --offline=yes --threshold=25 wallwatch.service | tail -1

step "Checking who may read what"
for private in /var/lib/wallwatch /etc/wallwatch/environment; do
    ! inside runuser -u wallwatch-kiosk -- test -r "$private" || fail "the browser's user can read $private"
done
! inside runuser -u wallwatch -- test -w /opt/wallwatch/current/bin || fail "the service can change its code"

hotspot=$ROOT/etc/NetworkManager/system-connections/wallwatch-hotspot.nmconnection
if [[ -e $hotspot ]]; then
    step "Letting NetworkManager read the hotspot"
    [[ $(stat -c %a "$hotspot") == 600 ]] || fail "NetworkManager would ignore a profile that others can read"
    inside nmcli --offline connection modify connection.autoconnect no <"$hotspot" | grep -x ssid=wallwatch-table-4
fi
echo PASSED
