#!/bin/bash
# camera.sh: tests the Pi camera with the real picamera2, on libcamera's virtual pipeline.
set -euo pipefail
source "$(dirname "$0")/roots.sh"
isolate "$@"
# A root of its own: the backports would clash with the kiosk's packages.
use_root trixie "$HOST_ARCH" camera

if [[ ! -e $ROOT/camera/.built ]]; then
    step "Installing libcamera and picamera2"
    echo "deb $MIRROR trixie-backports main" >"$ROOT/etc/apt/sources.list.d/backports.list"
    inside apt-get update
    inside apt-get install -y --no-install-recommends -t trixie-backports python3-libcamera libcamera-ipa
    inside apt-get install -y --no-install-recommends libarchive13t64 python3-numpy python3-pip python3-prctl
    inside python3 -m venv --system-site-packages --without-pip /camera
    # All that picamera2 imports but PiDNG, which needs a compiler and only writes raw files.
    inside /camera/bin/python -m pip install --editable /project pytest \
        jsonschema libarchive-c OpenEXR piexif simplejpeg tqdm videodev2
    inside /camera/bin/python -m pip install --no-deps picamera2
    touch "$ROOT/camera/.built"
fi
inside env --chdir=/project LIBCAMERA_LOG_LEVELS='*:FATAL' \
    /camera/bin/python -m pytest -p no:cacheprovider tests/deploy/virtual_camera.py "$@"
