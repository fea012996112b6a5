#!/bin/sh
# A first installation starts nothing, because the collector does not know the log store yet.
set -e
if [ -d /run/systemd/system ]; then
	systemd-tmpfiles --create otelcol-gocrash.conf
	systemctl daemon-reload
	systemctl try-restart otelcol-gocrash.service
fi
