#!/usr/bin/env bash
# Gradescope runs this once, as root, to build the image. Any failure must fail the build.
set -euo pipefail
source_folder="$(cd "$(dirname "$0")" && pwd)"
venv="$source_folder/../venv"

export DEBIAN_FRONTEND=noninteractive
apt-get update
apt-get install -y --no-install-recommends python3 python3-venv libseccomp2 ca-certificates

# An environment of our own, because Gradescope's harness needs the system Python as it is.
python3 -m venv "$venv"
"$venv/bin/pip" install --no-cache-dir -r "$source_folder/requirements.txt"
"$venv/bin/python" -m compileall -q "$source_folder/bellmark" "$source_folder/checks" "$source_folder/support"
