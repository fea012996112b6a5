package logline

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/ascii"
)

// This file takes off what a platform put before a line.

// cutPrefix reads the parts of a prefix. Each may be missing.
//
//	name  time  ( channel | host tag )  replica
func (l *Line) cutPrefix() {
	l.Source.Name, l.Text = cutName(l.Text)
	text := l.Text
	if indented := strings.TrimLeft(text, " "); l.Source.Name == "" && ascii.HasShape(indented, "####-##-##T") { // as by cf logs
		text = indented
	}
	if priority, rest, ok := strings.Cut(text, ">"); ok && isMadeOf(priority, ascii.IsDigit, "< ") {
		text = strings.TrimPrefix(rest, "1 ")
	}
	at, rest := cutTime(text)
	stamp := text[:len(text)-len(rest)]
	rest, ok := strings.CutPrefix(rest, " ")
	// Go's own logger writes its date with slashes.
	if at.IsZero() || !ok && rest != "" || ascii.HasShape(stamp, "####/") {
		return
	}
	switch {
	case strings.HasSuffix(l.Text[:len(l.Text)-len(text)], ">1 "):
		l.cutRFC5424(rest)
	case l.cutChannel(rest), l.cutLabels(rest), l.Source.Name == "" && l.cutTag(rest, mayBeSyslogs(at, stamp)):
	case ascii.HasShape(stamp, "####-##-##T"), replicaIn(rest) != "":
		l.Text = rest
	default:
		return
	}
	l.Time = at
	if replica := replicaIn(l.Text); replica != "" && l.Channel == NoChannel {
		l.Source.Name = path.Join(l.Source.Name, replica)
		_, l.Text = cutName(l.Text)
	}
	if l.Source.Host != "" {
		l.Text = strings.ReplaceAll(l.Text, "#011", "\t") // rsyslog's tab
	}
}

// cutName reads kubectl's "[pod/shop-0/app] ", the "web-1  | " of compose and Swarm, and stern's "POD CONTAINER ".
func cutName(text string) (name, rest string) {
	first, rest, _ := strings.Cut(text, " ")
	if pod, ok := strings.CutPrefix(first, "[pod/"); ok && strings.HasSuffix(pod, "]") {
		return strings.TrimSuffix(pod, "]"), rest
	}
	replica := first[strings.IndexByte(first, '|')+1:] // pm2 has "0|web"
	if bar, rest, _ := strings.Cut(strings.TrimLeft(rest, " "), " "); bar == "|" && isName(replica) && !strings.Contains(first, "(") {
		return first, rest
	}
	// Nothing ends stern's prefix, so the pod's name must be beyond doubt, or else what follows.
	start := 0
	for range 2 { // a namespace may come first
		pod, container, rest := cutTwo(text[start:])
		if !isLabel(pod) || !isLabel(container) {
			break
		}
		if isGenerated(pod) || strings.Contains(pod, "-") && beginsLine(rest) {
			return path.Join(strings.TrimSpace(text[:start]), pod, container), rest
		}
		start = len(pod) + len(" ")
	}
	return "", text
}

func beginsLine(text string) bool {
	word, _ := ascii.CutWord(text)
	return isTime(word) || markedLevel(word) != LevelNone || StartsRecord(text) || word == "panic:" ||
		strings.HasPrefix(text, "fatal error: ") || ascii.HasShape(text, "goroutine #")
}

// replicaIn returns the "web-1" of "web-1 | ". Behind another prefix, a name without a number may be the program's word.
func replicaIn(text string) string {
	if name, _ := cutName(text); strings.ContainsAny(name, digits) && !strings.Contains(name, "/") {
		return name
	}
	return ""
}

func isName(word string) bool {
	return isMadeOf(word, ascii.IsLetter, "_.-@/()") && strings.ContainsAny(word, letters) && LevelOf(word) == LevelNone && !isTime(word)
}

// isLabel matches a name in Kubernetes.
func isLabel(word string) bool { return isMadeOf(word, ascii.IsLower, "-.") && isName(word) }

// isGenerated matches a pod's name that ends in five random characters. They are no word, or follow a template's hash.
func isGenerated(pod string) bool {
	dash := strings.LastIndexByte(pod, '-')
	if dash < 0 || len(pod[dash+1:]) != 5 {
		return false
	}
	random, hash := pod[dash+1:], pod[strings.LastIndexByte(pod[:dash], '-')+1:dash]
	afterHash := len(hash) < dash && len(hash) >= 6 && strings.ContainsAny(hash, digits)
	return afterHash || !strings.ContainsAny(random, "aeiouy") && !ascii.All(random, ascii.IsDigit)
}

// cutChannel reads CRI's "stderr F " and Cloud Foundry's "[APP/PROC/WEB/0] ERR ".
func (l *Line) cutChannel(text string) bool {
	if channel, _, rest := CutCRITag(text); channel != NoChannel {
		l.Channel, l.Text = channel, rest
		return true
	}
	first, rest, _ := strings.Cut(text, " ")
	second, rest, _ := strings.Cut(strings.TrimLeft(rest, " "), " ")
	if !strings.HasPrefix(first, "[") || !strings.Contains(first, "/") || ChannelOf(second) == NoChannel {
		return false
	}
	l.Channel, l.Source.Name, l.Text = ChannelOf(second), strings.Trim(first, "[]"), rest
	return true
}

// cutLabels reads the `{app="shop", pod="shop-0"} ` of Loki's logcli.
func (l *Line) cutLabels(text string) bool {
	labels, rest, closed := strings.Cut(text, `"}`)
	labels, opened := strings.CutPrefix(labels, "{")
	if !opened || !closed || logfmtStart(labels) != 0 || labels[0] == '"' {
		return false
	}
	fields := logfmtFields(labels + `"`)
	l.Source, l.Channel, l.Text = fields.source(), ChannelOf(fields.Get("stream")), strings.TrimLeft(rest, " ")
	return true
}

// mayBeSyslogs reports whether a time is written as syslog and journalctl do. Container runtimes count nanoseconds.
func mayBeSyslogs(at Time, stamp string) bool {
	_, fraction, _ := strings.Cut(stamp, ".")
	return !ascii.IsDigit(stamp[0]) && at.scale != sinceBoot || at.scale == zoned && !ascii.HasShape(fraction, "#######")
}

// cutTag reads syslog's "host shop[7]: ", with perhaps a zone before the host or a facility after it.
// "cannot connect: refused" has that shape too, so a tag with no pid needs syslog's time, or a host that is no word.
func (l *Line) cutTag(text string, syslogsTime bool) bool {
	hosts := make([]string, 0, 3)
	for range 3 {
		word, rest, _ := strings.Cut(text, " ")
		if tag := tagOf(word); tag.Name != "" {
			tag.Host = cmp.Or(hosts...)
			afterHost := len(hosts) == 1 && (syslogsTime || !isPlainWord(tag.Host)) || len(hosts) == 2 && syslogsTime && strings.Contains(hosts[1], ".")
			isRuntimes := word == "runtime:" || strings.HasPrefix(word, "SIG")
			if (!afterHost || isRuntimes) && !strings.HasSuffix(word, "]:") && word != "kernel:" {
				return false
			}
			l.Source, l.Text = tag, rest
			return true
		}
		if !isName(word) && !isMadeOf(word, ascii.IsDigit, ".+-") {
			return false
		}
		next, _ := ascii.CutWord(rest)
		isZone := len(hosts) == 0 && isMadeOf(word, ascii.IsUpper, "+-") && tagOf(next).Name == ""
		if !isZone {
			hosts = append(hosts, word)
		}
		text = rest
	}
	return false
}

// tagOf reads "shop:", "shop[7]:" and Heroku's "app[web.1]:".
func tagOf(word string) Source {
	tag, ok := strings.CutSuffix(word, ":")
	name, process, _ := strings.Cut(tag, "[")
	if !ok || !isName(name) || process != "" && !strings.HasSuffix(process, "]") {
		return Source{}
	}
	return sourceOf(name, strings.TrimSuffix(process, "]"))
}

func sourceOf(name, process string) Source {
	pid, err := strconv.Atoi(process)
	switch unit := path.Base(name); { // "journalctl -o with-unit" names the unit, and a user's manager before it
	case unit == "init.scope":
		return Source{Name: "systemd", PID: pid}
	case strings.HasSuffix(unit, ".service"):
		return Source{Name: name, Unit: unit, PID: pid}
	case err == nil || process == "" || process == "-":
		return Source{Name: name, PID: pid}
	case name == "app":
		return Source{Name: process}
	default:
		return Source{Name: name + "[" + process + "]"}
	}
}

// cutRFC5424 reads "HOST APP PROCESS ID DATA ". Heroku's drains leave out the data.
func (l *Line) cutRFC5424(text string) {
	host, app, text := cutTwo(text)
	process, _, text := cutTwo(text)
	l.Source, l.Text = sourceOf(app, process), text
	l.Source.Host = host
	if data, rest, _ := strings.Cut(l.Text+" ", "] "); strings.HasPrefix(data, "[") && strings.Contains(data, `="`) {
		l.Text = strings.TrimSuffix(rest, " ")
	} else if l.Text == "-" || strings.HasPrefix(l.Text, "- ") {
		l.Text = l.Text[min(2, len(l.Text)):]
	}
}

// cutUnknownPrefix takes off a prefix of any other shape, if a logger's record shows where it ends.
// It names no source, because the program's plain lines would have none.
func (l *Line) cutUnknownPrefix() {
	for i := range min(len(l.Text), MaxPrefix) {
		if i > 0 && IsWordByte(l.Text[i-1]) {
			continue
		}
		prefix, rest := l.Text[:i], l.Text[i:]
		isLogrus := len(rest) > 5 && ascii.HasShape(rest[4:], "[#") && markedLevel(rest[:5]) != LevelNone
		if !isLogrus && !StartsRecord(rest) && !startsWithClockAndLevel(rest) {
			continue
		}
		if i > 0 && mayStandBefore(prefix, rest) && ReadWords(rest, plainWording).Level != LevelNone {
			l.Text, l.Time = rest, cmp.Or(l.Time, timeIn(prefix))
		}
		return
	}
}

// mayStandBefore reports whether prefix is a platform's, and no part of the record or of another logger's line.
func mayStandBefore(prefix, record string) bool {
	// A host that relays a child's lines may grade them, in brackets: "[DEBUG] plugin.shop: ".
	words := strings.Fields(prefix)
	isRelay := len(words) == 2 && markedLevel(words[0]).Routine() && tagOf(words[1]).Name != "" && !isPlainWord(words[1])
	isHeader := slices.ContainsFunc(words, func(word string) bool { return word[0] != '[' && markedLevel(word) != LevelNone })
	isRecord := startsLogfmt(record) && logfmtStart(prefix) >= 0 || strings.Contains(prefix, "{")
	return !isHeader && !isRecord && (isRelay || IsPrefix(prefix, true))
}
