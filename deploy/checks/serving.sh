#!/bin/bash
# serving.sh [SUITE]: runs the service and the kiosk that `installing.sh SUITE <this machine's arch>` installed.
# systemd is not booted: their commands run as their users, on a network and a screen of their own.
set -euo pipefail
source "$(dirname "$0")/roots.sh"

if [[ ${1-} != --inside ]]; then
    isolate "$@"
    use_root "${1:-trixie}" "$HOST_ARCH"
    mount -t tmpfs tmpfs "$ROOT/dev/shm"
    # A chroot can make no user namespace, so Chromium needs its other sandbox here.
    inside apt-get install -qq --no-install-recommends chromium-sandbox grim iproute2 socat strace >/dev/null
    # Every process ends with this namespace's first.
    inside unshare --net --pid --kill-child /project/deploy/checks/serving.sh --inside
    echo "PASSED. The screen is in $ROOT/tmp/kiosk.png"
    exit
fi

await() {
    local deadline=$((SECONDS + 240))
    while ((SECONDS < deadline)); do
        "$@" 2>/dev/null && return
        kill -0 "$service" || fail "the service has stopped: $(cat /tmp/service.log)"
        sleep 1
    done
    fail "waited in vain for: $*"
}

mount -t proc -o ro proc /proc
ip link set lo up
rm -f /tmp/kiosk.png /tmp/calls

step "Starting the service by its unit's command"
socat -u UNIX-RECV:/run/notify,mode=666 CREATE:/run/told &
set -a
# shellcheck source=/dev/null
source /etc/wallwatch/environment
# shellcheck disable=SC2034
NOTIFY_SOCKET=/run/notify WATCHDOG_USEC=60000000
set +a
command=$(sed -n '/^ExecStart=/,/[^\\]$/ { s/^ExecStart=//; s/\${[A-Z_]*}/"&"/g; p }' /etc/systemd/system/wallwatch.service)
strace --follow-forks --summary-only --summary-columns=name --output=/tmp/calls --user=wallwatch \
    bash -c "echo \$\$ >/var/lib/wallwatch/pid; exec $command" 2>/tmp/service.log &
service=$!
await grep -q READY=1 /run/told
await grep -q WATCHDOG=1 /run/told

step "Starting the kiosk"
install -d -o wallwatch-kiosk -m 700 /run/kiosk
as_kiosk() {
    runuser -u wallwatch-kiosk -- env RUNTIME_DIRECTORY=/run/kiosk XDG_RUNTIME_DIR=/run/kiosk \
        WLR_BACKENDS=headless WLR_RENDERER=pixman "$@"
}
install -d -m 1777 /tmp/.X11-unix
as_kiosk /usr/local/libexec/wallwatch/kiosk &>/tmp/kiosk.log &
# The pairing code gives way to the red card of an alert, 12 seconds into the clip.
shows_the_display() {
    as_kiosk grim /tmp/kiosk.png && /opt/wallwatch/current/bin/python -c '
import cv2, sys
screen = cv2.imread("/tmp/kiosk.png")
is_alert = cv2.inRange(screen, (0, 0, 140), (80, 80, 255)).mean() > 25
sys.exit(not is_alert and "/referee" not in cv2.QRCodeDetector().detectAndDecode(screen)[0].lower())' && return
    sleep 5 && false
}
await shows_the_display

step "Comparing the service's system calls with its unit's filter"
kill "$(cat /var/lib/wallwatch/pid)"
wait "$service" || fail "the service did not stop cleanly"
rm /var/lib/wallwatch/pid
! grep -q Traceback /tmp/service.log || fail "$(cat /tmp/service.log)"
allowed() {
    local call
    for call in $(systemd-analyze syscall-filter "$1" | sed 1d | grep -v '#'); do
        if [[ $call == @* ]]; then allowed "$call"; else echo "$call"; fi
    done
}
made=$(sed '1d; /^-/d; /^total/d; s/ //g' /tmp/calls | sort)
grep -qx accept4 <<<"$made" || fail "strace saw no visitor"
denied=$(comm -23 - <(allowed "$(sed -n 's/^SystemCallFilter=//p' /etc/systemd/system/wallwatch.service)" | sort -u) <<<"$made")
[[ -z $denied ]] || fail "the unit would deny: $denied"

step "Calling the doctor"
wallwatch doctor || (($? == 3)) || fail "the doctor finds something bad"
