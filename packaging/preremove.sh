#!/bin/sh
# dpkg says "remove", and rpm that 0 versions will be left. Anything else is an upgrade.
set -e
case $1 in
remove | 0) [ ! -d /run/systemd/system ] || systemctl disable --now otelcol-gocrash.service ;;
esac
