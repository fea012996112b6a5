#!/bin/sh
# Installs, with apt, each program that the integration tests need and that is missing.
set -eu

sudo=
[ "$(id -u)" = 0 ] || sudo=sudo
updated=

# need PROGRAM PACKAGE
need() {
	command -v "$1" >/dev/null && return
	command -v apt-get >/dev/null || { echo "Install $1: there is no apt-get to do it." >&2; exit 1; }
	[ -n "$updated" ] || $sudo apt-get update -qq
	updated=yes
	$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$2"
}

need prometheus prometheus
need promtool promtool # part of prometheus until Debian 13
need node nodejs
need npm npm
need git git
need systemd-analyze systemd
