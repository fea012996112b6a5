package main

func init() { scenarios["windows-path"] = oddPath }

//line C:/Program Files (x86)/My App/main.go:40
func oddPath() {
	panic("no such drive")
}
