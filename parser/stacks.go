package parser

import (
	"strconv"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/traceback"
)

// A stackTree stores a dump's stacks as paths from a root, innermost frame first, so that equal
// stacks end at the same node. It also predicts: most lines of a large dump repeat a stack that
// is known, and comparing them with it is far cheaper than parsing them.
type stackTree struct {
	maxFrames, maxSize int

	root  *node
	sites map[siteKey]*site
	calls map[call]*call
	edges map[edge]*node

	at       *node   // the end of the stack being read; nil between stacks
	pending  siteKey // a call whose position has not come yet
	overflow bool    // the tree had no room for the stack being read

	// What sets the stack being read apart from equal ones. The strings point into the caller's lines.
	args   []string // by the depth of the call's node, less one
	parent uint64

	size      int
	truncated bool
}

type siteRole uint8

const (
	noSite siteRole = iota
	callSite
	creatorSite
	elisionSite
)

type siteKey struct {
	frame Frame
	role  siteRole
}

// A site is one distinct frame, with the way its two lines begin.
type site struct {
	siteKey
	call         *call
	positionLine string // "/src/main.go:42"
	wholeLine    string // the first that began so, with its offset and its newline
}

// A call is the way in which a function's line begins. Its sites share it.
type call struct {
	line      string // "main.f(" or "created by main.main"
	isCreator bool
	guessable bool
}

type node struct {
	*site
	parent, child, sibling *node
	depth                  int
	group                  *group // the last one that ended here
}

type edge struct {
	from *node
	via  *site
}

// Estimates of what a site and a node take, their map entries included.
const (
	siteSize = 280
	nodeSize = 96
)

// maxGuesses bounds the known frames that a line is compared with before it is parsed.
const maxGuesses = 12

func (s *stackTree) open() {
	switch {
	case s.root == nil:
		s.root = &node{}
	case s.edges == nil: // most dumps have one stack, which needs no index
		s.sites, s.calls, s.edges = map[siteKey]*site{}, map[call]*call{}, map[edge]*node{}
		for n := s.root.child; n != nil; n = n.child {
			s.index(n)
		}
	}
	s.at, s.overflow = s.root, false
	s.args, s.parent = s.args[:0], 0
}

// close returns the end of the stack being read. whole is false if the tree had no room for it.
func (s *stackTree) close() (leaf *node, whole bool) {
	s.flush()
	leaf, s.at = s.at, nil
	return leaf, !s.overflow
}

// follow takes the frames at the beginning of text that go on along a known stack, and returns the rest.
func (s *stackTree) follow(text string, prefix traceback.Prefix) (rest string, frames int) {
	if s.at == nil || s.pending.role != noSite || s.overflow {
		return text, 0
	}
	for ; ; frames++ {
		next, args, rest := s.at.guess(text, prefix)
		if next == nil {
			return text, frames
		}
		if next.role == creatorSite {
			s.parent, args = traceback.ParentOf(args), ""
		}
		s.noteArgs(args)
		s.at, text = next, rest
	}
}

// guess returns the child of n whose two lines text begins with, if there is one.
func (n *node) guess(text string, prefix traceback.Prefix) (child *node, args, rest string) {
	var (
		tried  *call // children often differ only in their position
		isCall bool
	)
	if prefix != nil {
		text, isCall = prefix(text)
		if !isCall {
			return nil, "", ""
		}
	}
	child = n.child
	for tries := 0; child != nil && tries < maxGuesses; child, tries = child.sibling, tries+1 {
		if child.call != tried {
			tried = child.call
			args, rest, isCall = tried.cut(text)
			if isCall && prefix != nil {
				rest, isCall = prefix(rest)
			}
			for rest != "" && (rest[0] == '\t' || rest[0] == ' ') {
				rest = rest[1:]
			}
		}
		if isCall {
			if after, ok := child.cutPosition(rest); ok {
				return child, args, after
			}
		}
	}
	return nil, "", ""
}

// noteArgs takes the arguments of the pending frame.
func (s *stackTree) noteArgs(args string) {
	s.args = append(s.args[:min(len(s.args), s.at.depth)], args)
}

// cut takes the call's line off text. args is what follows the function's name.
func (c *call) cut(text string) (args, rest string, ok bool) {
	n := len(c.line)
	if len(text) < n+len("...)\n") || text[n-1] != c.line[n-1] || text[:n] != c.line || !c.guessable {
		return "", "", false
	}
	text = text[n:]
	if text[:len("...)\n")] == "...)\n" && !c.isCreator {
		return "...", text[len("...)\n"):], true
	}
	end := strings.IndexByte(text, '\n')
	switch {
	case end < 0:
		return "", "", false
	case c.isCreator:
		return text[:end], text[end+1:], end == 0 || strings.HasPrefix(text, " in goroutine ")
	case traceback.IsArguments(text[:end]):
		return text[:end-1], text[end+1:], true
	default:
		return "", "", false
	}
}

// cutPosition takes the site's position line off text.
func (s *site) cutPosition(text string) (rest string, ok bool) {
	if s.wholeLine != "" && strings.HasPrefix(text, s.wholeLine) {
		return text[len(s.wholeLine):], true
	}
	n := len(s.positionLine)
	if n == 0 || len(text) < n || text[n-1] != s.positionLine[n-1] || text[:n] != s.positionLine {
		return "", false
	}
	tail, rest, ok := strings.Cut(text[n:], "\n")
	if !ok || tail != "" && !strings.HasPrefix(tail, " +0x") {
		return "", false
	}
	if s.wholeLine == "" && len(tail) <= len(" +0xffffff") {
		s.wholeLine = strings.Clone(text[:len(text)-len(rest)])
	}
	return rest, true
}

func (s *stackTree) take(t *traceback.Token) {
	if t.Role == traceback.RolePosition {
		s.pending.frame.File, s.pending.frame.Line = clip(t.File), t.Line
		s.pending.frame.C = s.pending.frame.C || t.InC
		s.flush()
		return
	}
	s.flush()
	s.pending = siteKey{frame: Frame{Function: clip(t.Text), C: t.Role == traceback.RoleCCall}, role: callSite}
	args := ""
	switch t.Role {
	case traceback.RoleCall:
		args = t.Args
	case traceback.RoleCreator:
		s.pending.role, s.parent = creatorSite, t.Parent
	case traceback.RoleElision:
		s.pending = siteKey{role: elisionSite}
	case traceback.RoleFrame:
		s.pending.frame.File, s.pending.frame.Line = clip(t.File), t.Line
	default:
	}
	s.noteArgs(args)
}

// flush moves along the pending frame.
func (s *stackTree) flush() {
	key := s.pending
	s.pending.role = noSite
	if key.role == noSite || s.overflow {
		return
	}
	if s.at.depth >= s.maxFrames && (key.role != creatorSite || s.at.role == creatorSite) {
		s.truncated = true
		return
	}
	for n, tries := s.at.child, 0; n != nil && tries < maxGuesses; n, tries = n.sibling, tries+1 {
		if n.frame.Line == key.frame.Line && n.siteKey == key {
			s.at = n
			return
		}
	}
	via := s.sites[key]
	if next := s.edges[edge{s.at, via}]; next != nil {
		s.at = next
		return
	}
	if s.size >= s.maxSize {
		s.overflow, s.truncated = true, true
		return
	}
	if via == nil {
		via = s.addSite(key)
	}
	next := &node{site: via, parent: s.at, sibling: s.at.child, depth: s.at.depth + 1}
	if s.edges != nil {
		s.index(next)
	}
	s.at.child, s.at = next, next
	s.size += nodeSize
}

func (s *stackTree) index(n *node) {
	if known := s.sites[n.siteKey]; known != nil {
		n.site = known
	}
	s.sites[n.siteKey], s.calls[*n.call], s.edges[edge{n.parent, n.site}] = n.site, n.call, n
}

func (s *stackTree) addSite(key siteKey) *site {
	added := &site{siteKey: key}
	frame := &added.frame
	// The frame's strings are pieces of the site's own, so that the caller's lines can be freed.
	begins, name := call{line: frame.Function + "("}, 0
	if key.role == creatorSite {
		begins, name = call{line: "created by " + frame.Function, isCreator: true}, len("created by ")
	}
	begins.guessable = traceback.IsPlainCall(frame.Function) && !frame.C && len(frame.Function) < maxText
	added.call = s.calls[begins]
	if added.call == nil {
		added.call = new(begins)
	}
	frame.Function = added.call.line[name : name+len(frame.Function)]
	added.positionLine = frame.File + ":" + strconv.Itoa(frame.Line)
	frame.File = added.positionLine[:len(frame.File)]
	if !traceback.IsPlainPosition(added.positionLine, frame.File) || len(frame.File) >= maxText {
		added.positionLine = ""
	}
	s.size += siteSize + len(frame.Function) + 2*len(frame.File)
	return added
}

// stack spells out the path from the root to n.
func (n *node) stack() Stack {
	calls, stack := n.calls()
	if len(calls) > 0 {
		stack.Frames = make([]Frame, len(calls))
	}
	for i, call := range calls {
		stack.Frames[i] = call.frame
	}
	return stack
}

// calls returns the nodes of the frames on the path to n, and the rest of its stack.
func (n *node) calls() (calls []*node, rest Stack) {
	if n == nil {
		return nil, rest
	}
	calls = make([]*node, n.depth)
	first := len(calls)
	for ; n.parent != nil; n = n.parent {
		switch n.role {
		case creatorSite:
			// Frames after a creator are those of a goroutine whose header was lost.
			rest, first = Stack{Creator: n.frame}, len(calls)
		case elisionSite:
			rest.Elided = true
		default:
			first--
			calls[first] = n
		}
	}
	return calls[first:], rest
}
