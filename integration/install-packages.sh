#!/bin/sh
# Usage: install-packages.sh DIR
# Installs what the integration tests need and is missing: Debian's packages with apt, and a
# Kubernetes control plane from conda-forge into DIR.
set -eu

kubernetes=$1
PATH=$PATH:/usr/sbin:/lib/systemd
packages=

# need PROGRAM PACKAGE
need() { command -v "$1" >/dev/null || packages="$packages $2"; }

need prometheus prometheus
need prometheus-alertmanager prometheus-alertmanager
need rsyslogd rsyslog
need logger bsdutils
need systemd-analyze systemd
need systemd-journal-remote systemd-journal-remote
need node nodejs
need npm npm
need git git
need curl curl

apt_install() {
	command -v apt-get >/dev/null || { echo "There is no apt-get. Install these yourself: $*" >&2; exit 1; }
	sudo=
	[ "$(id -u)" = 0 ] || sudo=sudo
	$sudo apt-get update -qq
	$sudo env DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=300 install -y -qq --no-install-recommends "$@"
}

# shellcheck disable=SC2086 # one word for each package
[ -z "$packages" ] || apt_install $packages
command -v promtool >/dev/null || apt_install promtool # part of prometheus until Debian 13

if [ ! -x "$kubernetes/bin/prometheus" ]; then
	conda=$(command -v micromamba || command -v mamba || command -v conda) ||
		{ echo "Install micromamba or conda: kube-apiserver and etcd come from conda-forge." >&2; exit 1; }
	"$conda" create --yes --quiet --no-deps --prefix "$kubernetes" --override-channels --channel conda-forge \
		kubernetes-server=1.34.3 kubernetes-client=1.34.3 etcd=3.4.16 \
		prometheus=2.34.0 # Debian builds it without Kubernetes discovery
fi
