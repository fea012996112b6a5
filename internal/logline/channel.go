package logline

import "strings"

// A Channel is one of a process's two outputs.
type Channel uint8

// The channels.
const (
	NoChannel Channel = iota
	Stdout
	Stderr
)

// ChannelOf reads a word with which a platform names a channel. The short ones are Cloud Foundry's.
func ChannelOf(word string) Channel {
	switch word {
	case "stdout", "STDOUT", "OUT":
		return Stdout
	case "stderr", "STDERR", "ERR":
		return Stderr
	default:
		return NoChannel
	}
}

// CutCRITag reads "stderr F " before a line or its last piece, and "stderr P " before another piece. Without either, it gives NoChannel.
func CutCRITag(text string) (c Channel, final bool, rest string) {
	name, rest, _ := strings.Cut(text, " ")
	tag, rest, _ := strings.Cut(rest, " ")
	if tag != "F" && tag != "P" || ChannelOf(name).String() != name {
		return NoChannel, false, text
	}
	return ChannelOf(name), tag == "F", rest
}

func (c Channel) String() string { return [...]string{"", "stdout", "stderr"}[c] }

// MarshalText gives the name under which a channel is stored.
func (c Channel) MarshalText() ([]byte, error) { return []byte(c.String()), nil }

// UnmarshalText reads that name.
func (c *Channel) UnmarshalText(name []byte) error {
	*c = ChannelOf(string(name))
	return nil
}
