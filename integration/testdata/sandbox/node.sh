#!/bin/sh
# Usage: node.sh COMMAND...
# Gives a kubelet what it needs, runs the command, and writes its status to descriptor 3.
set -eu

mount -t tmpfs tmpfs /sys/fs/cgroup
cut -d : -f 2 /proc/self/cgroup | grep . | while read -r controllers; do
	dir=/sys/fs/cgroup/${controllers#name=}
	mkdir "$dir"
	case $controllers in
	name=*) mount -t cgroup -o "none,$controllers" cgroup "$dir" ;;
	*) mount -t cgroup -o "$controllers" cgroup "$dir" ;;
	esac
done
mount --make-rshared / # within this namespace: enter.sh has cut it off from the machine's
ip address add 192.0.2.1/32 dev lo # a kubelet refuses 127.0.0.1 as its node's address

set +e
"$@" 3>&-
echo $? >&3
