// Command terminal does its work in a Bubble Tea program.
package main

import (
	"io"
	"log"

	tea "github.com/charmbracelet/bubbletea"

	"example.com/libraries/shop"
)

type model struct{ work shop.Work }

func (m model) Init() tea.Cmd                       { m.work(); return tea.Quit }
func (m model) Update(tea.Msg) (tea.Model, tea.Cmd) { return m, nil }
func (model) View() string                          { return "" }

func main() {
	shop.Main(map[string]func(shop.Work){"bubbletea": func(work shop.Work) {
		log.Print(shop.Before)
		tea.NewProgram(model{work}, tea.WithInput(nil), tea.WithOutput(io.Discard)).Run()
		log.Print(shop.After)
	}})
}
