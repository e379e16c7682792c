// Package help is the Help dialog: a guide to the tasks, a glossary and the shortcuts.
package help

import (
	"strings"

	"fyne.io/fyne/v2"

	"lookback/gui/desk"
	"lookback/gui/parts"
	"lookback/gui/words"
)

// Section is one part of the help.
type Section int

// The sections.
const (
	Guide Section = iota
	Glossary
	Shortcuts
)

// topic is a heading, and what there is to say under it.
type topic struct{ heading, text string }

func (t topic) has(wanted string) bool {
	return strings.Contains(strings.ToLower(t.heading+" "+t.text), strings.ToLower(strings.TrimSpace(wanted)))
}

func (t topic) view(in Section) fyne.CanvasObject {
	if in == Guide {
		return parts.Tight(parts.Strong(t.heading), parts.Paragraph(t.text))
	}
	return parts.Leading(parts.Sized(200, 0, parts.Lines(parts.Strong(t.heading))), parts.Lines(parts.Paragraph(t.text)))
}

// Show opens the help on a section. The shortcuts are read from the menus, so they are those of the page behind it.
func Show(d *desk.Desk, first Section, menus *fyne.MainMenu) {
	sections := [][]topic{Guide: guide(), Glossary: glossary(), Shortcuts: shortcuts(menus)}
	chosen, search := first, parts.NewEntry(words.T("Search the help"), "")
	dialog := d.Dialog(words.T("Help"), parts.Medium+100)
	fill := func() {
		var views []fyne.CanvasObject
		for section, topics := range sections {
			for _, t := range topics {
				if search.Text == "" && Section(section) == chosen || search.Text != "" && t.has(search.Text) {
					views = append(views, t.view(Section(section)))
				}
			}
		}
		if len(views) == 0 {
			views = append(views, parts.Hint(words.T("The help does not have that. Try another word.")))
		}
		parts.Replace(dialog.Body, parts.Lines(views...))
		dialog.ScrollToTop()
	}
	choice := parts.NewRadio([]string{words.T("Guide"), words.T("Glossary"), words.T("Shortcuts")}, func(index int) {
		chosen = Section(index)
		search.SetText("")
		fill()
	})
	search.OnChanged = func(string) { fill() }
	dialog.Head.Add(parts.Spread(choice.Container, parts.Sized(220, 0, search)))
	dialog.Tall = true
	choice.Pick(int(first))
	dialog.Open(search)
}
