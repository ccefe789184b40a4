#!/usr/bin/env bash
# bare.sh FOLDER SUITE COMMAND...: runs the command in a copy of this checkout, on a new Debian that has only apt and git.
# The system lies in FOLDER/root, and sees FOLDER/opt as /opt.
set -euo pipefail
folder=$1 suite=$2
shift 2
root=$folder/root

# It reaches its packages as this machine does. On a machine that is no Debian, mmdebstrap chooses the mirror.
# shellcheck disable=SC1091,SC2016
mirror=$(. /etc/os-release && [[ $ID == debian ]] &&
    apt-get indextargets --no-release-info --format '$(REPO_URI)' "Release: $VERSION_CODENAME" | sed -n 1p) || true
mkdir -p "$folder/opt"
apt-config dump | { grep -E '^Acquire::(Check-|https?::Proxy)' || true; } >"$folder/apt.conf"
mmdebstrap --quiet --mode=root --variant=apt --include=git --aptopt="$folder/apt.conf" --dpkgopt=force-unsafe-io \
    "$suite" "$root" ${mirror:+"$mirror"} </dev/null
cp /etc/hosts "$root/etc"

mkdir "$root/suri"
git ls-files -z --cached --others --exclude-standard |
    tar --create --null --ignore-failed-read --files-from=- | tar --extract --directory="$root/suri"

# The mounts, and any process that is left, end with these namespaces.
# shellcheck disable=SC2016
unshare --mount --pid --kill-child bash -ec '
    mount -t proc proc "$0/proc"
    mount --rbind /dev "$0/dev"
    mount --rbind /sys "$0/sys"
    mount --bind "$0/../opt" "$0/opt"
    chroot "$0" env -i --chdir=/suri HOME=/root PATH=/usr/sbin:/usr/bin "$@"' "$root" "$@" </dev/null
