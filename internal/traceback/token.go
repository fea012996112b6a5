// Package traceback knows what Go programs print when they crash: the shapes of the lines, and the
// order in which they come. A [Cursor] turns lines into tokens, and keeps nothing of a dump but its
// place in it and the evidence for its type.
//
// The runtime's own lines are read strictly. A stack in any other layout is only delimited here
// (library.go), and package frames reads it. The table rules decides a dump's type, and [Merge]
// whether two printings are one death.
package traceback

// A Verdict says what a line is to the dump at hand.
type Verdict uint8

// The verdicts.
const (
	Foreign Verdict = iota // not part of the dump, which may go on
	Part                   // part of the dump
	Last                   // part of the dump, and its end
	End                    // not part of the dump, which is over or was a false start
	Next                   // the start of another dump
)

// Taken reports whether the line belongs to the dump.
func (v Verdict) Taken() bool { return v == Part || v == Last }

// A Role says what a line adds to its dump.
type Role uint8

// The roles. The comments name the fields of Token that each one sets.
const (
	RoleBlank     Role = iota
	RoleText           // free text
	RoleNote           // a line of Go's own that says nothing we keep
	RoleStart          // Text, if it names a signal: the first line, or a further start within the dump
	RoleSignal         // Text: a line about the signal
	RoleTest           // Text, Args: the name of a running test, and its time
	RoleTestName       // Text, File: the test and the package that lines around the dump name
	RoleLabels         // Text: those of a profile's group
	RoleHeader         // Header
	RoleSystem         // "runtime stack:"
	RoleCall           // Text, Args: a function, and what stands between its parentheses
	RoleCCall          // Text: a C function
	RoleCreator        // Text, Args: the function with the go statement, and what follows it; see [ParentOf]
	RolePosition       // File, Line, InC: of the last call or creator
	RoleFrame          // Text, File, Line: a whole frame of a profile
	RoleFrames         // Text: a line of a stack for package frames to read
	RoleElision        // frames were left out
	RoleAside          // the frames that follow belong to no live goroutine, or are repeats
	RoleRegisters      // Text
	RoleAccess         // Text: the heading of one side of a race
	RoleOrigin         // Header.ID: the heading of a racing goroutine's "created at"
	RoleGroup          // Line, Header.Leaked: the number of goroutines in a profile's group
)

// A Wording says what a token's Words do to the dump's message.
type Wording uint8

// The wordings.
const (
	NoWords    Wording = iota
	NewMessage         // they replace it
	NextValue          // they begin a further value, as a nested panic does
	MoreWords          // they are one more line of the last value
	Unquote            // the lines since the first stack began leave it
)

// A Replacement says which of the stacks before a token give way to those after it.
type Replacement uint8

// The replacements.
const (
	NoStacks Replacement = iota
	AllButFirst
	AllStacks
)

// A Token is a line that has been read. Its strings point into that line.
type Token struct {
	Role     Role
	Decision *Decision // by the lines so far; nil while they are no dump

	Wording  Wording
	Replaces Replacement
	InC      bool
	Words    string

	Text, Args, File string
	Line             int
	Header           Header
}

// Distinctive reports whether the line has a shape that only a dump has.
func (t *Token) Distinctive() bool { return t.Role > RoleText }

// mute keeps a token from changing the dump's message or signal.
func (t *Token) mute() {
	t.Wording = NoWords
	if t.Role == RoleSignal {
		t.Role = RoleNote
	}
}

func (t *Token) say(wording Wording, words string) { t.Wording, t.Words = wording, words }

// A Taker makes a dump of tokens.
type Taker interface {
	Take(*Token)
	// SkipKnown takes the frames at the beginning of text that repeat a known stack. Each has two lines.
	SkipKnown(text string, prefix Prefix) (rest string, frames int)
	// Detach makes the dump keep no line of the caller's alive.
	Detach()
}

// A Prefix takes off text what stands before each of a dump's lines. It is nil if nothing does.
type Prefix func(text string) (rest string, ok bool)

// A Reader is a *parser.Parser, which this package cannot name.
type Reader interface{ Size() int }

// TakerOf returns a parser's way in for tokens. Package parser sets it, and so keeps tokens out of its own API.
var TakerOf func(Reader) Taker
