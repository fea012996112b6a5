package crash

import "github.com/otel-gocrash/gocrash/parser"

// An Exit is what is known of a death that printed no stack, beside its type and its message.
type Exit struct {
	ForMemory bool
	Caller    parser.Frame // of a logger's Fatal
	Unit      string       // the program that systemd or the kernel named
}

// ExamineExit reports on a death that printed no stack.
func ExamineExit(d *parser.Dump, exit Exit, opts Options) *Report {
	if exit.ForMemory {
		return examineOOMKill(d)
	}
	// The caller is to blame, but it is no stack.
	called := *d
	if exit.Caller != (parser.Frame{}) {
		called.First.Frames = []parser.Frame{exit.Caller}
	}
	opts.Unit = exit.Unit
	r := Examine(&called, opts)
	r.Dump = d
	return r
}
