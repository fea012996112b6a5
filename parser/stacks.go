package parser

import (
	"strconv"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/grammar"
)

// A stackTree stores a dump's stacks as paths from a root, innermost frame first, so that equal
// stacks end at the same node. It also predicts: most lines of a large dump repeat a stack that
// is known, and comparing them with it is far cheaper than parsing them.
type stackTree struct {
	maxFrames, maxSize int

	root  *node
	sites map[siteKey]*site
	edges map[edge]*node

	at       *node   // the end of the stack being read; nil between stacks
	pending  siteKey // a call whose position has not come yet
	guess    *node   // the child of at that pending was recognised as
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
	callLine     string // "main.f(" or "created by main.main"
	positionLine string // "/src/main.go:42"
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
	siteSize = 200
	nodeSize = 96
)

// maxGuesses bounds the known frames that a line is compared with before it is parsed.
const maxGuesses = 12

func (s *stackTree) open() {
	if s.root == nil {
		s.root, s.sites, s.edges = &node{}, map[siteKey]*site{}, map[edge]*node{}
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

// follow takes line if it goes on along a known stack, and moves the cursor past it.
func (s *stackTree) follow(line string, cursor *grammar.Cursor) bool {
	if s.at == nil || len(line) == 0 {
		return false
	}
	if s.pending.role != noSite {
		if line[0] == '\t' {
			line = line[1:]
		}
		n := s.guess
		for tries := 0; n != nil && tries < maxGuesses; n, tries = n.sibling, tries+1 {
			if n.hasPosition(line) && (n == s.guess || n.callLine == s.guess.callLine) && cursor.SkipFrame(false) {
				s.at, s.pending.role, s.guess = n, noSite, nil
				return true
			}
		}
		return false
	}
	n := s.at.child
	for tries := 0; n != nil && tries < maxGuesses && !s.overflow; n, tries = n.sibling, tries+1 {
		if n.hasCall(line) && cursor.SkipFrame(true) {
			s.pending, s.guess = siteKey{frame: Frame{Function: n.frame.Function}, role: n.role}, n
			if rest := line[len(n.callLine):]; n.role == creatorSite {
				s.parent = grammar.ParentOf(rest)
				s.noteArgs("")
			} else {
				s.noteArgs(rest[:len(rest)-1])
			}
			return true
		}
	}
	return false
}

// noteArgs takes the arguments of the pending frame.
func (s *stackTree) noteArgs(args string) {
	s.args = append(s.args[:min(len(s.args), s.at.depth)], args)
}

func (s *site) hasPosition(line string) bool {
	n := len(s.positionLine)
	return n > 0 && (len(line) == n || len(line) > n+3 && line[n:n+4] == " +0x") && line[:n] == s.positionLine
}

func (s *site) hasCall(line string) bool {
	n := len(s.callLine)
	if n == 0 || len(line) < n || line[n-1] != s.callLine[n-1] || line[:n] != s.callLine {
		return false
	}
	if s.role == creatorSite {
		return len(line) == n || strings.HasPrefix(line[n:], " in goroutine ")
	}
	return grammar.IsArguments(line[n:])
}

func (s *stackTree) take(t *grammar.Token) {
	switch t.Role {
	case grammar.RolePosition:
		s.pending.frame.File, s.pending.frame.Line = clip(t.File), t.Line
		s.pending.frame.C = s.pending.frame.C || t.InC
		s.flush()
		return
	case grammar.RoleFunction:
		s.pending.frame.Function = clip(t.Text)
		return
	default:
	}
	s.flush()
	s.pending = siteKey{frame: Frame{Function: clip(t.Text), C: t.Role == grammar.RoleCCall}, role: callSite}
	args := ""
	switch t.Role {
	case grammar.RoleCall:
		args = t.Args
	case grammar.RoleCreator:
		s.pending.role, s.parent = creatorSite, t.Parent
	case grammar.RoleElision:
		s.pending = siteKey{role: elisionSite}
	case grammar.RoleFrame:
		s.pending.frame.File, s.pending.frame.Line = clip(t.File), t.Line
	default:
	}
	s.noteArgs(args)
}

// flush moves along the pending frame.
func (s *stackTree) flush() {
	key := s.pending
	s.pending.role, s.guess = noSite, nil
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
	s.edges[edge{s.at, via}] = next
	s.at.child, s.at = next, next
	s.size += nodeSize
}

func (s *stackTree) addSite(key siteKey) *site {
	added := &site{siteKey: key}
	frame := &added.frame
	// The frame's strings are pieces of the site's own, so that the caller's lines can be freed.
	if key.role == creatorSite {
		added.callLine = "created by " + frame.Function
		frame.Function = added.callLine[len("created by "):]
	} else {
		added.callLine = frame.Function + "("
		frame.Function = added.callLine[:len(frame.Function)]
	}
	if !grammar.IsPlainCall(frame.Function) || frame.C || len(frame.Function) >= maxText {
		added.callLine = "" // never guessed
	}
	added.positionLine = frame.File + ":" + strconv.Itoa(frame.Line)
	frame.File = added.positionLine[:len(frame.File)]
	if !grammar.IsPlainPosition(added.positionLine, frame.File) || len(frame.File) >= maxText {
		added.positionLine = ""
	}
	s.sites[added.siteKey] = added
	s.size += siteSize + len(frame.Function) + len(frame.File)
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
