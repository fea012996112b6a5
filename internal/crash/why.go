package crash

import (
	"strconv"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/crash/cause"
	"github.com/otel-gocrash/gocrash/internal/crash/symbol"
	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/parser"
)

func whyCause(d *parser.Dump, rule cause.Rule) string {
	reason := "of the way in which the dump starts"
	switch {
	case rule.Cause == schema.Other:
		reason = "nothing in the message names a known fault"
	case rule.Text == "":
	case rule.Text == d.Signal.Name:
		reason = "the signal is " + rule.Text
	default:
		reason = "the message says " + strconv.Quote(strings.Trim(rule.Text, " :-"))
	}
	return "The cause is " + string(rule.Cause) + ", because " + reason + "."
}

func (r *Report) whyCulprit(modules symbol.Modules) []string {
	switch {
	case len(r.Frames) == 0:
		return []string{"There is no culprit, because the dump shows no stack that failed."}
	case r.Culprit == parser.Frame{}:
		return []string{"There is no culprit, because the stack that failed lies wholly in the standard library, a logger or C code."}
	}
	why := []string{"The culprit is " + symbol.Located(r.Culprit) + ", the innermost frame of the failure that can be to blame."}
	above := r.Dump.First.Frames[:max(len(r.Dump.First.Frames)-len(r.Frames), 0)]
	if top := symbol.Modules(nil).Top(above); top != (parser.Frame{}) {
		why = append(why, symbol.ShortName(top)+" stands above it, but only handled or passed on the failure.")
	}
	inner, what := r.Frames[0], "is in none of the listed modules"
	switch {
	case inner == r.Culprit:
		return why
	case !symbol.IsApplication(inner):
		what = "is never to blame: it is the standard library, a logger or C code"
	case len(modules) == 0 || modules.Own(inner):
		what = "only fails for its caller"
	}
	return append(why, "It failed in "+symbol.ShortName(inner)+", which "+what+".")
}
