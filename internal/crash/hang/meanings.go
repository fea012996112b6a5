package hang

import (
	"regexp"
	"slices"
)

// A meaning is what a wait is for, in the user's terms.
type meaning struct {
	waits string // completes "waits ..."; empty for a goroutine that runs
	kind  kind
	ease  ease

	// Only a library's wait has these.
	shared bool     // a process mostly has one, whichever function waits for it
	inUse  []string // the calls in which a goroutine has one of its places, or is one of its workers
	kept   []string // the goroutines that the library runs for as long as their parent has a place
	leak   string   // how places get lost
}

// An ease says whether a healthy program waits in some way for minutes.
type ease uint8

const (
	idle     ease = iota // that is how it waits for work
	doubtful             // it may be a long poll, or a child that is meant to last
	never
)

// A row gives the meaning of a stack that has one of its calls, and also one of under, if there are any.
// Both are prefixes, and count only above the user's innermost frame.
type row struct {
	calls, under []string
	top          bool // the call is the innermost but for the runtime's, so it is the one that waits
	meaning
}

func (r row) fits(frames []traits) bool {
	isIn := r.top && slices.Contains(r.calls, frames[0].name) || !r.top && hasCall(frames, r.calls)
	return isIn && (r.under == nil || hasCall(frames, r.under))
}

const (
	grpc           = "google.golang.org/grpc"
	xsync          = "golang.org/x/sync/"
	pgx            = "github.com/jackc/pgx"
	puddle         = "github.com/jackc/puddle"
	roundTrip      = "net/http.(*persistConn).roundTrip"
	backgroundRead = "net/http.(*connReader).backgroundRead"
	readLoop       = "net/http.(*persistConn).readLoop"

	readsNetwork  = "to read from the network"
	forConnection = "for a database connection"
)

// waitingLibraries only wait for their callers, so a sentence names the caller.
var waitingLibraries = []string{xsync, grpc + ".", grpc + "/", pgx, puddle}

var (
	loggers    = []string{"log.", "log/slog.", "go.uber.org/zap", "github.com/sirupsen/logrus", "github.com/rs/zerolog", "k8s.io/klog"}
	writes     = append([]string{"internal/poll.(*FD).Write"}, pipeWrites...)
	pipeWrites = []string{"io.(*pipe).write", "io.(*pipe).Write"}
	bodyReads  = []string{"net/http.(*bodyEOFSignal).Read", "net/http.http2transportResponseBody.Read", "golang.org/x/net/http2.transportResponseBody.Read"}
	responses  = []string{roundTrip, "net/http.(*http2ClientConn).RoundTrip", "golang.org/x/net/http2.(*ClientConn).RoundTrip"}
	databases  = []string{"database/sql.(*DB).", "database/sql.(*Tx).", "database/sql.(*Stmt).", "database/sql.(*Rows).", "database/sql.(*Conn).", pgx}
	sqlKept    = []string{"database/sql.(*Tx).awaitDone", "database/sql.(*Rows).awaitDone"}

	serverStops = []string{"net/http.(*Server).Shutdown", "net/http/httptest.(*Server).Close"}

	connecting = meaning{waits: "for a connection to be made", kind: outside, ease: never}
)

// rows say what the libraries' frames mean. The first that fits counts.
var rows = []row{
	{calls: []string{"database/sql.(*DB).conn"}, top: true, meaning: meaning{
		waits: forConnection, kind: aPlace, ease: never, shared: true, inUse: databases, kept: sqlKept,
		leak: "rows were not closed, or a transaction was not ended",
	}},
	{calls: []string{xsync + "semaphore."}, under: []string{puddle}, meaning: meaning{
		waits: forConnection, kind: aPlace, ease: never, shared: true, inUse: databases,
		leak: "they were not released, or the waiters already hold them",
	}},
	{calls: []string{"net/http.(*Transport).getConn"}, top: true, meaning: meaning{
		waits: "for a connection under the HTTP transport's limit", kind: aPlace, ease: never, shared: true,
		inUse: slices.Concat(responses, bodyReads, []string{readLoop}),
	}},
	{calls: []string{xsync + "semaphore."}, meaning: meaning{waits: "for a place in a semaphore", kind: aPlace, ease: never, leak: "a Release was missed"}},
	{calls: []string{xsync + "errgroup.(*Group).Go"}, top: true, meaning: meaning{
		waits: "for a place under an errgroup's limit", kind: aPlace, ease: never, inUse: []string{xsync + "errgroup.(*Group).Go.func", xsync + "errgroup.(*Group).add.func"},
	}},
	{calls: []string{xsync + "errgroup.(*Group).Wait"}, meaning: meaning{waits: "for an errgroup", kind: itsWorkers, ease: doubtful}},
	{calls: serverStops, top: true, meaning: meaning{waits: "for its server's requests to end", kind: itsWorkers, ease: never, inUse: servers}},
	{calls: []string{xsync + "singleflight.(*Group).Do"}, top: true, meaning: meaning{
		waits: "for the result of a shared call", kind: aLeader, ease: never, inUse: []string{xsync + "singleflight.(*Group).doCall"},
	}},
	{calls: []string{readLoop}, top: true, meaning: meaning{waits: "for a response's body to be closed", kind: aBody, ease: doubtful, shared: true}},

	{calls: writes, under: loggers, meaning: meaning{waits: "to write to the log", kind: outside, ease: never}},
	{calls: []string{"os/exec.(*Cmd).awaitGoroutines"}, meaning: meaning{waits: "for the output of a child process that has ended to be closed", kind: outside, ease: never}},
	{calls: []string{"os/exec.(*Cmd).Output", "os/exec.(*Cmd).CombinedOutput"}, meaning: meaning{waits: "for a child process to end", kind: outside, ease: never}},
	{calls: []string{"os/exec.(*Cmd).Wait"}, meaning: meaning{waits: "for a child process to end", kind: outside, ease: doubtful}},
	{calls: []string{"syscall.Flock", "syscall.FcntlFlock", "golang.org/x/sys/unix.Flock", "golang.org/x/sys/unix.FcntlFlock"}, meaning: meaning{waits: "for a file lock", kind: outside, ease: doubtful}},
	{calls: []string{grpc + ".(*ClientConn).Invoke"}, meaning: meaning{waits: "for the answer to a gRPC call", kind: outside, ease: never}},
	{calls: []string{grpc + ".(*clientStream).RecvMsg", grpc + ".(*serverStream).RecvMsg"}, meaning: meaning{waits: "for the next message of a gRPC stream", kind: outside}},
	{calls: []string{grpc + ".(*clientStream).SendMsg", grpc + ".(*serverStream).SendMsg"}, meaning: meaning{waits: "for the peer to read a gRPC stream", kind: outside, ease: never}},
	{calls: responses, meaning: meaning{waits: "for an HTTP response", kind: outside, ease: doubtful}},
	{calls: bodyReads, under: []string{"bufio.(*Scanner)", "encoding/json.(*Decoder)", "net/http/httputil."}, meaning: meaning{waits: "for more of an HTTP response", kind: outside}},
	{calls: bodyReads, meaning: meaning{waits: "for the rest of an HTTP response", kind: outside, ease: doubtful}},
	{calls: []string{"net.(*Dialer).DialContext", "crypto/tls.(*Conn).clientHandshake"}, meaning: connecting},
	{calls: []string{"internal/poll.(*FD).Read"}, under: databases, meaning: meaning{waits: "for the database's answer", kind: outside, ease: doubtful}},
	{calls: writes, under: []string{"net.(*netFD)."}, meaning: meaning{waits: "to write to a network peer that does not read", kind: outside, ease: never}},
	{calls: writes, meaning: meaning{waits: "to write to a pipe or a file", kind: outside, ease: never}},
	{calls: []string{"net.(*netFD).Read", "internal/poll.spliceDrain"}, meaning: meaning{waits: readsNetwork, kind: outside}},
	{calls: []string{"io.(*pipe).read", "io.(*pipe).Read", "os.(*File).Read"}, meaning: meaning{waits: "to read from a pipe or a file", kind: outside}},
}

// poolMethod matches the way into a pool that no row lists.
var poolMethod = regexp.MustCompile(`(?i)(pool|sem|semaphore|limiter)(\[\.\.\.\])?\)?\.(get|take|waitTurn)|\.(acquire|borrow|lease)`)

// readMeaning says what p waits for. own is its innermost frame of the user's code, or -1.
func (p *post) readMeaning(own int) meaning {
	if p.State == "running" || p.State == "runnable" {
		return meaning{}
	}
	plain := p.wait.meaning()
	if p.State == "syscall" {
		plain.waits, plain.kind = "in a system call", outside
	}
	library := p.traits
	if own >= 0 {
		library = library[:own]
	}
	top := slices.IndexFunc(library, func(t traits) bool { return !t.lockInternal })
	if top >= 0 && p.wait != onMutex && p.wait != onCollector && p.wait != onRuntime {
		for _, r := range rows {
			if r.fits(library[top:]) {
				return r.meaning
			}
		}
	}
	if plain.kind == aChannel && p.inner >= 0 && (p.isRequest || p.wait == onSend) && poolMethod.MatchString(p.traits[p.inner].name) {
		return meaning{waits: "for a place in a pool", kind: aPlace, ease: never, leak: "they were not given back"}
	}
	return plain
}

// readHTTP corrects what only net/http's other goroutines can tell.
func (gr *graph) readHTTP() {
	// A server watches a connection for as long as its client waits, and has not been handed over.
	watched := gr.parentsOf(backgroundRead)
	dialing, reading, open := 0, 0, 0
	for _, p := range gr.posts {
		switch {
		case p.isIn([]string{"net/http.(*Transport).dialConnFor"}):
			dialing += p.Count
		case p.isIn(bodyReads):
			reading += p.Count
		case p.kind == aBody:
			open += p.Count
		}
	}
	for _, p := range gr.posts {
		if p.isRequest && len(p.Goroutines) > 0 {
			p.hasClient = p.hasClient || watched[p.Goroutines[0].ID] > 0 || watched[0] >= p.Count
		}
		isPassing := p.Count == 1 && !p.waitedLong() // its connection has just been made
		switch {
		case p.kind == aPlace && (dialing*2 >= p.Count || isPassing) && p.isIn([]string{"net/http.(*Transport).getConn"}):
			p.meaning = connecting
		case p.kind == aBody && open <= 2*reading: // those bodies are being read
			p.meaning = meaning{waits: string(onSelect)}
		}
	}
}
