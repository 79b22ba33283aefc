#!/usr/bin/env bash
# Tries the built zips as Gradescope would, in a clean Debian root, and then on Python 3.10.
# Needs root, debootstrap and the network. Usage: rehearse.sh [hw1 ...]
set -euo pipefail
cd "$(dirname "$0")/.."
python="${PYTHON:-python3}"
python310="${PYTHON310:-python3.10}"
[ "$#" -gt 0 ] || set -- $(ls dist)

fail() { echo "rehearse: $1" >&2; exit 1; }
[ "$(id -u)" = 0 ] || fail "run this as root: it makes a chroot."
command -v debootstrap >/dev/null || fail "install debootstrap first."
"$python310" -V >/dev/null 2>&1 || fail "set PYTHON310 to a Python 3.10 interpreter."

work="$(mktemp -d)"
trap 'rm -rf --one-file-system "$work"' EXIT
root="$work/root"

lay_out() { # an assignment, and the folder that stands for /autograder
    rm -rf "$2/source" "$2/submission" "$2/results"
    mkdir -p "$2/submission" "$2/results"
    "$python" -m zipfile -e "dist/$1/$1-autograder.zip" "$2/source"
    install -m 755 "$2/source/run_autograder" "$2/"
    for stub in "$2"/source/stubs/*.py; do cp "reference/${stub##*/}" "$2/submission/"; done
    echo '{"created_at": "2027-01-01T00:00:00Z", "users": []}' >"$2/submission_metadata.json"
}

# The mount lives in a namespace of its own, so it goes away with the command.
inside() {
    unshare --mount sh -c 'mount -t proc proc "$0/proc" && exec chroot "$0" "$@"' "$root" \
        env -i HOME=/root PATH=/usr/sbin:/usr/bin:/sbin:/bin PIP_CERT=/host-ca.crt "$@"
}

echo "Making a clean Debian root."
debootstrap --variant=minbase bookworm "$root" ${MIRROR:+"$MIRROR"} >"$work/log" ||
    fail "debootstrap failed: $(tail -n 3 "$work/log")"
cp /etc/ssl/certs/ca-certificates.crt "$root/host-ca.crt" # trust what this machine trusts

for name in "$@"; do
    echo "$name: setup.sh and run_autograder in the clean root."
    lay_out "$name" "$root/autograder"
    inside bash /autograder/source/setup.sh >"$work/log" 2>&1 ||
        fail "setup.sh failed: $(tail -n 20 "$work/log")"
    inside /autograder/run_autograder
    "$python" scripts/validate_results.py "$root/autograder/results/results.json"

    echo "$name: both zips on Python 3.10."
    lay_out "$name" "$work/autograder"
    "$python310" -m venv "$work/autograder/venv"
    "$work/autograder/venv/bin/pip" install -qq -r "$work/autograder/source/requirements.txt"
    "$work/autograder/run_autograder"
    "$python" scripts/validate_results.py "$work/autograder/results/results.json"

    "$python" -m zipfile -e "dist/$name/$name-student.zip" "$work/$name"
    "$python310" -m venv "$work/student"
    "$work/student/bin/pip" install -qq -r "$work/$name/requirements.txt"
    cp "$work"/autograder/submission/*.py "$work/$name/"
    (cd "$work/$name" && "$work/student/bin/pytest" | tail -n 3)
done
echo "The rehearsal passed."
