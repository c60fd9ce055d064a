#!/bin/bash
# uninstalling.sh [SUITE [ARCH]]: removes what installing.sh installed, first keeping the data, then erasing it.
set -euo pipefail
source "$(dirname "$0")/roots.sh"
isolate "$@"
use_root "${1:-bookworm}" "${2:-arm64}"

left() { (cd "$ROOT" && find etc opt usr/local var/lib -name '*wallwatch*' -prune -print | sort | xargs); }

[[ -L $ROOT/opt/wallwatch/current ]] || fail "run installing.sh first"
inside runuser -u wallwatch -- sh -c 'echo kept >/var/lib/wallwatch/witness'
inside /project/deploy/uninstall.sh
[[ $(left) == "etc/wallwatch var/lib/wallwatch" ]] || fail "left behind: $(left)"
[[ -s $ROOT/var/lib/wallwatch/witness ]] || fail "the data is gone"
inside /project/deploy/uninstall.sh --erase
[[ -z $(left) ]] || fail "left behind: $(left)"
! grep wallwatch "$ROOT/etc/passwd" "$ROOT/etc/group" || fail "a user is left behind"
echo PASSED
