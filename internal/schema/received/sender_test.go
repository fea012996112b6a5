package received

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"go.opentelemetry.io/collector/pdata/pcommon"
)

func TestTheJournalsSender(t *testing.T) {
	for fields, want := range map[string]string{
		"_SYSTEMD_UNIT=shop@3.service SYSLOG_IDENTIFIER=app":                   "shop@.service",
		"UNIT=shop.service _SYSTEMD_UNIT=init.scope SYSLOG_IDENTIFIER=systemd": "shop.service",
		"UNIT=run-netns.mount SYSLOG_IDENTIFIER=systemd":                       "systemd",
		"_SYSTEMD_UNIT=run-u42.service SYSLOG_IDENTIFIER=app":                  "app",
		"_SYSTEMD_UNIT=docker.service CONTAINER_NAME=db":                       "db",
		"_SYSTEMD_UNIT=docker.service":                                         "docker.service",
		"_SYSTEMD_UNIT=shop.service CONTAINER_NAME=systemd-shop":               "shop.service",
		"journald._SYSTEMD_UNIT=shop.service syslog.identifier=app":            "shop.service",
		"journald._SYSTEMD_UNIT=session-4.scope syslog.identifier=app":         "app",
	} {
		all, kept := pcommon.NewMap(), pcommon.NewMap()
		for field := range strings.FieldsSeq(fields) {
			name, value, _ := strings.Cut(field, "=")
			all.PutStr(name, value)
		}
		key, name := SenderIn(all)
		assert.Equal(t, want, name, fields)

		kept.PutStr(key, Text(all, key))
		_, name = SenderIn(kept)
		assert.Equal(t, want, name, "%s alone", key)
	}
}
