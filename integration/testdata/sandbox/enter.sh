#!/bin/sh
# Usage, from integration/: enter.sh SCRIPT PROGRAM ARGUMENT...
# Runs as process 1 of new namespaces. It enters the cgroups in SANDBOX_CGROUPS, makes everything
# of this machine read-only but SANDBOX, and has SCRIPT run PROGRAM.
set -eu
[ $$ = 1 ] || { echo "enter.sh must be the first process of its namespaces" >&2; exit 1; }

if [ -n "${SANDBOX_CGROUPS-}" ]; then
	for cgroup in $SANDBOX_CGROUPS; do echo 0 >"$cgroup/cgroup.procs"; done
	SANDBOX_CGROUPS='' exec unshare --cgroup "$0" "$@"
fi

mount --make-rprivate /
mount -t proc proc /proc
findmnt --list --noheadings --output TARGET | grep -v '^/proc' | sort -u | while read -r target; do
	mount -o remount,bind,ro "$target"
done
mount --bind -o ro /proc/sys /proc/sys
mount -t sysfs -o ro sysfs /sys
for dir in /run /var/log /var/lib /var/tmp; do mount -t tmpfs -o mode=755 tmpfs $dir; done

# What the test needs may lie in /tmp, which is to be private too.
script=$1 program=$2
shift 2
mkdir /run/checkout /run/sandbox
cp "$program" /run/program
mount --bind .. /run/checkout
mount --bind "$SANDBOX" /run/sandbox
mount -o remount,bind,rw /run/sandbox
mount -t tmpfs tmpfs /tmp
cd /run/checkout/integration
export SANDBOX=/run/sandbox HOME=/tmp

# No disk, console or kernel log is within reach.
mkdir /run/dev
mount -t tmpfs -o mode=755 tmpfs /run/dev
for device in null zero full random urandom tty; do
	touch /run/dev/$device
	mount --bind /dev/$device /run/dev/$device
done
mkdir /run/dev/shm /run/dev/pts /run/dev/mqueue
mount -t devpts -o newinstance,ptmxmode=666 devpts /run/dev/pts
ln -s pts/ptmx /run/dev/ptmx
ln -s /proc/self/fd /run/dev/fd
mount --move /run/dev /dev

mkdir /run/etc
cp -a /etc/alternatives /etc/ld.so.cache /run/etc
cat /etc/os-release >/run/etc/os-release
mount --bind /run/etc /etc
echo 'root:x:0:0::/:/bin/sh' >/etc/passwd
printf '%s\n' root:x:0: adm:x:4: systemd-journal:x:999: >/etc/group
echo '127.0.0.1 localhost sandbox' >/etc/hosts
tr -d - </proc/sys/kernel/random/uuid >/etc/machine-id

hostname sandbox
ip link set lo up
exec "$script" /run/program "$@"
