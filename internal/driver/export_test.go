package driver

// Tables lets a test take rows out.
var Tables = map[string]any{
	"attempts": &attempts,
}
