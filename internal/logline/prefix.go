package logline

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"
)

// This file takes off what a platform put around a line.

// channels has the words with which platforms name a process's two outputs.
var channels = map[string]string{"stdout": "stdout", "stderr": "stderr", "OUT": "stdout", "ERR": "stderr"}

// ChannelOf returns "stdout" or "stderr" for a word that names one of them, or else "".
func ChannelOf(word string) string { return channels[word] }

// cutPrefix reads the parts of a prefix. Each may be missing.
//
//	name  time  ( channel | host tag )  replica
func (l *Line) cutPrefix() {
	l.Source.Name, l.Text = cutName(l.Text)
	text := l.Text
	if priority, rest, ok := strings.Cut(text, ">"); ok && consistsOf(priority, "< "+digits) {
		text = strings.TrimPrefix(rest, "1 ")
	}
	at, rest := cutTime(text)
	stamp := text[:len(text)-len(rest)]
	rest, ok := strings.CutPrefix(rest, " ")
	// Go's own logger writes its date with slashes.
	if at.IsZero() || !ok && rest != "" || hasShape(stamp, "####/") {
		return
	}
	switch {
	case strings.HasSuffix(l.Text[:len(l.Text)-len(text)], ">1 "):
		l.cutRFC5424(rest)
	case l.cutChannel(rest), l.Source.Name == "" && l.cutTag(rest, mayBeSyslogs(at, stamp)):
	case hasShape(stamp, "####-##-##T"), replicaIn(rest) != "":
		l.Text = rest
	default:
		return
	}
	l.Time = at
	if replica := replicaIn(l.Text); replica != "" && l.Channel == "" {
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
	if bar, rest, _ := strings.Cut(strings.TrimLeft(rest, " "), " "); bar == "|" && isName(first) && !strings.Contains(first, "(") {
		return first, rest
	}
	// Nothing ends stern's prefix, so the pod's name must be beyond doubt, or else what follows.
	words := append(strings.SplitN(text, " ", 4), "", "")
	for pod := range 2 { // a namespace may come first
		if !isLabel(words[pod]) || !isLabel(words[pod+1]) {
			break
		}
		rest = strings.TrimPrefix(text[len(strings.Join(words[:pod+2], " ")):], " ")
		next, _ := cutWord(rest)
		beginsLine := isTime(next) || markedLevel(next) != LevelNone || StartsRecord(rest) || next == "panic:" || strings.HasPrefix(rest, "fatal error: ")
		if isGenerated(words[pod]) || strings.Contains(words[pod], "-") && beginsLine {
			return path.Join(words[:pod+2]...), rest
		}
	}
	return "", text
}

// replicaIn returns the "web-1" of "web-1 | ". Behind another prefix, a name without a number may be the program's word.
func replicaIn(text string) string {
	if name, _ := cutName(text); strings.ContainsAny(name, digits) && !strings.Contains(name, "/") {
		return name
	}
	return ""
}

func isName(word string) bool {
	return consistsOf(word, letters+digits+"_.-@/()") && strings.ContainsAny(word, letters) && LevelOf(word) == LevelNone && !isTime(word)
}

// isLabel matches a name in Kubernetes.
func isLabel(word string) bool { return consistsOf(word, smalls+digits+"-.") && isName(word) }

// isGenerated matches a pod's name that ends in five random characters. They are no word, or follow a template's hash.
func isGenerated(pod string) bool {
	parts := strings.Split(pod, "-")
	n := len(parts)
	if n < 2 || len(parts[n-1]) != 5 {
		return false
	}
	afterHash := n > 2 && len(parts[n-2]) >= 6 && strings.ContainsAny(parts[n-2], digits)
	return afterHash || !strings.ContainsAny(parts[n-1], "aeiouy") && !consistsOf(parts[n-1], digits)
}

// cutChannel reads CRI's "stderr F " and Cloud Foundry's "[APP/PROC/WEB/0] ERR ".
func (l *Line) cutChannel(text string) bool {
	words := append(strings.SplitN(text, " ", 3), "", "")
	switch {
	case ChannelOf(words[0]) == words[0] && (words[1] == "F" || words[1] == "P"):
		l.Channel = words[0]
	case ChannelOf(words[1]) != "" && strings.HasPrefix(words[0], "[") && strings.Contains(words[0], "/"):
		l.Channel, l.Source.Name = ChannelOf(words[1]), strings.Trim(words[0], "[]")
	default:
		return false
	}
	l.Text = words[2]
	return true
}

// mayBeSyslogs reports whether a time is written as syslog and journalctl do. Container runtimes count nanoseconds.
func mayBeSyslogs(at Time, stamp string) bool {
	_, fraction, _ := strings.Cut(stamp, ".")
	return !isDigit(stamp[0]) && at.scale != sinceBoot || at.scale == zoned && !hasShape(fraction, "#######")
}

// cutTag reads syslog's "host shop[7]: ", with perhaps a zone before the host or a facility after it.
// "cannot connect: refused" has that shape too, so a tag with no pid needs syslog's time, or a host that is no word.
func (l *Line) cutTag(text string, syslogsTime bool) bool {
	var hosts []string
	for range 3 {
		word, rest, _ := strings.Cut(text, " ")
		if tag := tagOf(word); tag.Name != "" {
			tag.Host = cmp.Or(hosts...)
			afterHost := len(hosts) == 1 && (syslogsTime || !isPlainWord(tag.Host)) || len(hosts) == 2 && syslogsTime && strings.Contains(hosts[1], ".")
			if !afterHost && !strings.HasSuffix(word, "]:") && word != "kernel:" {
				return false
			}
			l.Source, l.Text = tag, rest
			return true
		}
		if !isName(word) && !consistsOf(word, digits+".+-") {
			return false
		}
		next, _ := cutWord(rest)
		if isZone := len(hosts) == 0 && consistsOf(word, capitals+digits+"+-") && tagOf(next).Name == ""; !isZone {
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
	switch {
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
	words := append(strings.SplitN(text, " ", 5), "", "", "", "")
	l.Source, l.Text = sourceOf(words[1], words[2]), words[4]
	l.Source.Host = words[0]
	if data, rest, _ := strings.Cut(l.Text+" ", "] "); strings.HasPrefix(data, "[") && strings.Contains(data, `="`) {
		l.Text = strings.TrimSuffix(rest, " ")
	} else if l.Text == "-" || strings.HasPrefix(l.Text, "- ") {
		l.Text = l.Text[min(2, len(l.Text)):]
	}
}

const maxEnvelopes = 4

// openEnvelope reads a record in which a platform carries a line. Unlike a logger's, it has no level and no other words.
func (l *Line) openEnvelope() bool {
	outer, fields := FindRecord(l.Text)
	carrier := slices.IndexFunc(fields, func(f Field) bool {
		return f.escaped && isOneOf(f.Key, []string{"log", "message", "output", "text", "line", "payload", "textPayload"})
	})
	if outer != "" || carrier < 0 {
		return false
	}
	key, text := fields[carrier].Key, tidy(fields[carrier].Text())
	fields = slices.Delete(fields, carrier, carrier+1)
	source, channel := fields.source(), ChannelOf(fields.Get("stream", "source"))
	_, hasError := fields.find("", errorKeys...)
	isLoggers := fields.Level("") != LevelNone || fields.messageKey() != "" || hasError
	// A logger that has no levels also writes "message".
	mayBeLoggers := key == "message" && source.Name == "" && channel == "" && ReadWords(text, plainWording).Level == LevelNone
	if (isLoggers || mayBeLoggers) && fields.Get("__CURSOR") == "" {
		return false
	}
	l.Text, l.Source, l.Channel, l.Time = text, cmp.Or(l.Source, source), cmp.Or(l.Channel, channel), cmp.Or(l.Time, fields.time())
	return true
}

// source reads journald's names for the writer of a line, and those of shippers.
func (r Fields) source() Source {
	s := Source{Host: r.Get("_HOSTNAME", "hostname", "host")}
	for _, field := range r {
		if isOneOf(lastName(field.Key), []string{"pod", "pod_name", "container", "container_name", "unit"}) && field.Key != "UNIT" { // that is whom systemd speaks of
			s.Name = path.Join(s.Name, field.Text())
		}
	}
	if s.Name == "" { // else these are the container runtime's own
		s.Name, s.Unit = r.Get("SYSLOG_IDENTIFIER", "_COMM"), r.Get("_SYSTEMD_USER_UNIT", "_SYSTEMD_UNIT")
		s.PID, _ = strconv.Atoi(r.Get("_PID"))
	}
	return s
}

// cutUnknownPrefix takes off a prefix of any other shape, if a logger's record shows where it ends.
// It names no source, because the program's plain lines would have none.
func (l *Line) cutUnknownPrefix() {
	for i := range min(len(l.Text), MaxPrefix) {
		prefix, rest := l.Text[:i], l.Text[i:]
		isLogrus := len(rest) > 5 && rest[4] == '[' && isDigit(rest[5]) && markedLevel(rest[:5]) != LevelNone
		if i > 0 && isAlphanumeric(prefix[i-1]) || !isLogrus && !StartsRecord(rest) {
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
