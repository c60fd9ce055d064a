#!/bin/bash
# replaying.sh [SUITE [ARCH]]: replays the start of the bundled clip with what installing.sh installed.
set -euo pipefail
source "$(dirname "$0")/roots.sh"
isolate "$@"
use_root "${1:-bookworm}" "${2:-arm64}"

status=0
report=$(inside runuser -u wallwatch -- wallwatch replay "/srv/table 4.mp4" --to 17 --json) || status=$?
[[ $status == 1 ]] || fail "the exit status is $status, not that of a fault: $report"
python3 -c '
import json, sys
(deal,) = json.load(sys.stdin)["deals"]
dice = [sorted(event["dice"]) for event in deal["events"] if event["event"] == "throw"]
seen = [deal["verdict"], deal["east"], dice, deal["break"], [finding["rule"] for finding in deal["findings"]]]
print(*seen)
sys.exit(seen != ["fault", "bottom", [[2, 4], [1, 6]], {"wall": "S", "after": 14}, ["break-position"]])
' <<<"$report" || fail "that is not what the clip shows"
echo PASSED
