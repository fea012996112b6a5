package unwrap

// Tables lets a test take rows out.
var Tables = map[string]any{
	"encodings":   &encodings,
	"newlines":    &newlines,
	"levelKeys":   &levelKeys,
	"messageKeys": &messageKeys,
	"detailKeys":  &detailKeys,
	"nothing":     &nothing,
	"channels":    &channels,
}
