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
	limits Limits

	root  *node
	sites map[siteKey]*site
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

type siteKey struct {
	frame Frame
	role  traceback.Role // a call, a creator or an elision
}

const noSite = traceback.RoleBlank

// A site is one distinct frame, with the way its two lines begin.
type site struct {
	siteKey
	callLine     string // "main.f(" or "created by main.main"
	positionLine string // "/src/main.go:42"; empty if the lines must be parsed
	wholeLine    string // the first that began so, with its offset and its newline
}

type node struct {
	*site
	parent, child, sibling *node
	depth                  int
	group                  int // the place of the last one that ended here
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

// sizePerGroup is the room for frames that each of [Limits.Groups] brings.
const sizePerGroup = 4096

// maxGuesses bounds the known frames that a line is compared with before it is parsed.
const maxGuesses = 12

func (s *stackTree) open() {
	switch {
	case s.root == nil:
		s.root = &node{}
	case s.edges == nil: // most dumps have one stack, which needs no index
		s.sites, s.edges = map[siteKey]*site{}, map[edge]*node{}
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
		s.noteArgs(next.role, args)
		s.at, text = next, rest
	}
}

// guess returns the child of n whose two lines text begins with, if there is one.
func (n *node) guess(text string, prefix traceback.Prefix) (child *node, args, rest string) {
	var (
		tried  string // children often differ only in their position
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
		if child.callLine != tried {
			tried = child.callLine
			args, rest, isCall = child.cutCall(text)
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

// noteArgs takes what follows the name of the next frame.
func (s *stackTree) noteArgs(role traceback.Role, args string) {
	if role == traceback.RoleCreator {
		s.parent, args = traceback.ParentOf(args), ""
	}
	s.args = append(s.args[:min(len(s.args), s.at.depth)], args)
}

// cutCall takes the site's first line off text. args is what follows the function's name.
func (s *site) cutCall(text string) (args, rest string, ok bool) {
	n := len(s.callLine)
	if len(text) < n+len("...)\n") || text[n-1] != s.callLine[n-1] || text[:n] != s.callLine {
		return "", "", false
	}
	text = text[n:]
	if text[:len("...)\n")] == "...)\n" && s.role != traceback.RoleCreator {
		return "...", text[len("...)\n"):], true
	}
	end := strings.IndexByte(text, '\n')
	switch {
	case end < 0:
		return "", "", false
	case s.role == traceback.RoleCreator:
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
	s.pending = siteKey{frame: Frame{Function: clip(t.Text), C: t.Role == traceback.RoleCCall}, role: traceback.RoleCall}
	args := ""
	switch t.Role {
	case traceback.RoleCall, traceback.RoleCreator:
		s.pending.role, args = t.Role, t.Args
	case traceback.RoleElision:
		s.pending = siteKey{role: traceback.RoleElision}
	case traceback.RoleFrame:
		s.pending.frame.File, s.pending.frame.Line = clip(t.File), t.Line
	default:
	}
	s.noteArgs(t.Role, args)
}

// flush moves along the pending frame.
func (s *stackTree) flush() {
	key := s.pending
	s.pending.role = noSite
	if key.role == noSite || s.overflow {
		return
	}
	if s.at.depth >= s.limits.Frames && (key.role != traceback.RoleCreator || s.at.role == traceback.RoleCreator) {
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
	if s.size >= s.limits.Groups*sizePerGroup {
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
	s.sites[n.siteKey], s.edges[edge{n.parent, n.site}] = n.site, n
}

func (s *stackTree) addSite(key siteKey) *site {
	function, file := key.frame.Function, key.frame.File
	before, after := "", "("
	if key.role == traceback.RoleCreator {
		before, after = "created by ", ""
	}
	added := &site{siteKey: key, callLine: before + function + after, positionLine: file + ":" + strconv.Itoa(key.frame.Line)}
	// The frame's strings are pieces of the site's own, so that the caller's lines can be freed.
	added.frame.Function, added.frame.File = added.callLine[len(before):][:len(function)], added.positionLine[:len(file)]
	isWhole := len(function) < maxText && len(file) < maxText
	if !isWhole || key.frame.C || !traceback.IsPlainCall(function) || !traceback.IsPlainPosition(added.positionLine, file) {
		added.positionLine = ""
	}
	s.size += siteSize + len(function) + 2*len(file)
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
		case traceback.RoleCreator:
			// Frames after a creator are those of a goroutine whose header was lost.
			rest, first = Stack{Creator: n.frame}, len(calls)
		case traceback.RoleElision:
			rest.Elided = true
		default:
			first--
			calls[first] = n
		}
	}
	return calls[first:], rest
}
