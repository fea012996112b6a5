#!/bin/sh
# Usage: host.sh COMMAND...
# Becomes the systemd of a host that runs only journald, and whose /usr is thrown away.
# Beside it, it runs the command, and writes its status to descriptor 3.
set -eu

mount -t cgroup2 cgroup2 /sys/fs/cgroup
mkdir /run/usr /run/usr/upper /run/usr/work
mount -t overlay -o userxattr,lowerdir=/usr,upperdir=/run/usr/upper,workdir=/run/usr/work overlay /usr
mkdir /var/lib/dpkg

# None of this machine's units, generators and temporary files may come along.
units=/usr/lib/systemd/system
mkdir -p /etc/systemd/system
cp $units/systemd-journald.service $units/systemd-journald.socket /etc/systemd/system
for dir in $units /usr/lib/systemd/system-generators /usr/lib/tmpfiles.d; do mount -t tmpfs -o mode=755 tmpfs "$dir"; done
for target in sysinit basic; do printf '[Unit]\nDefaultDependencies=no\n' >$units/$target.target; done
printf '[Unit]\nWants=systemd-journald.service\nAfter=systemd-journald.service\n' >$units/multi-user.target
printf '[Journal]\nStorage=volatile\nReadKMsg=no\nAudit=no\n' >/etc/systemd/journald.conf
install -d -m 2755 -g systemd-journal /run/log/journal

{
	set +e
	"$@" 3>&-
	echo $? >&3
} &
exec env -i container=sandbox /usr/lib/systemd/systemd --unit=multi-user.target --log-target=journal 3>&-
