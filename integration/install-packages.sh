#!/bin/sh
# Usage: install-packages.sh DIR
# Installs what the integration tests need and is missing: Debian's packages with apt, and
# Kubernetes and its container runtime into DIR.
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
need systemd systemd
need ip iproute2
need rpm rpm
need rg ripgrep
need chromium chromium
need node nodejs
need npm npm
need git git
need curl curl

as_root() {
	command -v apt-get >/dev/null || { echo "There is no apt-get. Install these yourself:$packages" >&2; exit 1; }
	if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

apt_install() {
	as_root apt-get update -qq
	as_root env DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=300 install -y -qq --no-install-recommends "$@"
}

# shellcheck disable=SC2086 # one word for each package
[ -z "$packages" ] || apt_install $packages
command -v promtool >/dev/null || apt_install promtool # part of prometheus until Debian 13

if [ ! -x "$kubernetes/bin/kubelet" ]; then
	conda=$(command -v micromamba || command -v mamba || command -v conda) ||
		{ echo "Install micromamba or conda: Kubernetes and etcd come from conda-forge." >&2; exit 1; }
	rm -rf "$kubernetes"
	"$conda" create --yes --quiet --no-deps --prefix "$kubernetes" --override-channels --channel conda-forge \
		kubernetes-server=1.34.3 kubernetes-node=1.34.3 kubernetes-client=1.34.3 etcd=3.4.16 \
		prometheus=2.34.0 # Debian builds it without Kubernetes discovery
fi

# These are only unpacked: installed, containerd would start as a service of this machine.
if [ ! -d "$kubernetes/runtime" ]; then
	as_root apt-get update -qq
	download=$(mktemp -d)
	(cd "$download" && apt-get download -qq containerd runc busybox-static)
	for package in "$download"/*.deb; do dpkg-deb --extract "$package" "$download/runtime"; done
	mv "$download/runtime" "$kubernetes/runtime"
	rm -r "$download"
fi
