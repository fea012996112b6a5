package gocrashconnector

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/otel-gocrash/gocrash/internal/schema"
)

func TestTitleLabel(t *testing.T) {
	for title, want := range map[string]string{
		"panic in main.checkout: order of ann failed": "panic in main.checkout",
		"exit: ann in main.go is ill":                 "exit",
		"panic in admin:SecretPw":                     "panic",
		"panic in sk_live_4eC39Hq: x":                 "panic",
		"panic in ann@example.com":                    "panic",
		"panic in main.f and ann":                     "panic",
		"panic in main.f ann.smith":                   "panic",
		"ann in main.f":                               "fatal error",
		"":                                            "fatal error",
	} {
		assert.Equal(t, want, newBug("b1-a", title, "fatal_error", "other", false).title, title)
	}
	for _, title := range []string{
		"nil dereference in orders.(*Order).Total", "write to a nil map in yaml.v3.Unmarshal", "SIGQUIT with no finding",
		"data race in line.Car.Stop and pgx/v5.(*Conn).Close", "lock cycle in a.F, go-b.G and others", "fatal in orders/total.go",
		"panic in main.größe", "panic in (*Order).Total", "panic in api/v1/order.go", "killed for memory",
	} {
		assert.Equal(t, title, newBug("b1-a", title, "panic", "other", false).title)
	}
	assert.Zero(t, newBug("ann", "panic", "panic", "other", false))
	assert.Equal(t, "exit: no db", newBug("b1-a", "exit: no db", "exit", "other", true).title)
}

func TestAHangIsLabelledWithItsFinding(t *testing.T) {
	for _, finding := range schema.FindingKinds {
		title := schema.FaultTitle(string(finding)) + " in main.f"
		assert.Equal(t, bug{"b1-a", title, title, string(finding)}, newBug("b1-a", title, "stack_dump", "other", false))
	}
}

func TestBuildLabels(t *testing.T) {
	const link = "https://github.com/acme/shop/blob/v1.4.0/orders/order.go#L42"
	at := func(more raw) raw {
		all := raw{schema.CodeFile: "/src/orders/order.go", schema.CodeLine: 42}
		maps.Copy(all, more)
		return all
	}
	for name, tc := range map[string]struct{ resource, attributes, want raw }{
		"all of them": {
			attributes: at(raw{schema.Release: "v1.4.0", schema.SourceURL: link}),
			want:       raw{schema.Release: "v1.4.0", attrPlace: "order.go:42", schema.SourceURL: link},
		},
		"the platform's name": {raw{"service.version": "blue"}, raw{schema.Release: "blue"}, raw{schema.Release: "blue"}},
		"a word as a release": {raw{"service.version": "blue"}, raw{schema.Release: "ann"}, raw{}},
		"prose as a file":     {attributes: at(raw{schema.CodeFile: "ann is ill.go", schema.SourceURL: link}), want: raw{}},
		"prose as a link":     {attributes: at(raw{schema.SourceURL: "https://a.io/?ann/order.go#L42"}), want: raw{attrPlace: "order.go:42"}},
		"another file's link": {attributes: at(raw{schema.SourceURL: "https://a.io/ann.go#L42"}), want: raw{attrPlace: "order.go:42"}},
		"a link too long to keep": {
			attributes: at(raw{schema.SourceURL: strings.Replace(link, "orders", strings.Repeat("d", maxLabelBytes), 1)}),
			want:       raw{attrPlace: "order.go:42"},
		},
	} {
		withRig(t, perBug, func(t *testing.T, r *rig) {
			tc.attributes[schema.BugID] = "b1-a"
			r.send(crashOf(tc.resource, tc.attributes))
			maps.Copy(tc.want, raw{
				attrWorkload: "unknown", schema.Type: "panic", schema.Cause: "nil_dereference", schema.BugID: "b1-a", schema.BugTitle: "nil dereference",
			})
			assert.Equal(t, tc.want, r.samples(bugs)[0].attributes, name)
			assert.Equal(t, tc.want, r.samples(lastSeen)[0].attributes, name)
		})
	}
}

func TestAStoredTitleLosesItsMessageWithTheSetting(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := startOn(t, nil, func(c *Config) { c.PerBug, c.MessageInTitle = true, true })
		r.send(variant("shop", "find", 7))
		time.Sleep(interval + time.Second)
		r.send(variant("shop", "find", 7))
		assert.Equal(t, map[any]int64{"panic in main.find: no user 7": 1}, r.samples(bugs).latest(schema.BugTitle))

		r.configure = perBug
		r = r.restart()
		time.Sleep(2 * interval)
		assert.Equal(t, map[any]int64{"panic in main.find": 1}, r.samples(bugs).latest(schema.BugTitle))
		assert.Equal(t, []int64{1, 2}, slices.Compact(r.samples(dumps).values()), "the other series go on")
	})
}
