package unwrap

// Tables lets a test take rows out.
var Tables = map[string]any{
	"encodings": &encodings,
	"newlines":  &newlines,
}
