package finding

import (
	"fyne.io/fyne/v2"

	"lookback/gui/desk"
	"lookback/gui/grid"
	"lookback/gui/look"
	"lookback/gui/parts"
	"lookback/gui/task"
	"lookback/gui/words"
)

// Controls are the search box and the filters above a grid of rows.
type Controls struct {
	*Filters
	Search *parts.Entry
	// Toggle shows and hides the filters' editor, and Find goes to the search box.
	Toggle, Find *parts.Action
	// OnResize is told when the filters take more or less room.
	OnResize func()

	// searched is the text that was last told of.
	searched string
	typing   task.Slot
}

// NewControls makes controls that call changed when a filter comes or goes, or the search has been typed.
func NewControls(d *desk.Desk, rows *grid.Grid, placeholder string, changed func()) *Controls {
	c := &Controls{Search: parts.NewEntry(placeholder, ""), OnResize: func() {}}
	c.Filters = NewFilters(func() {
		c.showEditor(c.editor.Visible())
		changed()
	})
	search := func() {
		c.typing.Drop()
		if c.searched != c.Search.Text {
			c.searched = c.Search.Text
			changed()
		}
	}
	c.Search.OnChanged = func(string) { task.AfterTyping(d.Tasks, &c.typing, search) }
	c.Search.OnSubmitted = func(string) { search() }
	c.Search.OnDown = func() { d.Focus(rows) }
	c.Find = &parts.Action{Label: words.T("Search all columns"), Key: fyne.KeyF, Do: func() {
		d.Focus(c.Search)
		c.Search.TypedShortcut(&fyne.ShortcutSelectAll{})
	}}
	c.Toggle = &parts.Action{Label: words.T("Filter"), Icon: look.FilterIcon, Key: fyne.KeyF, Shift: true, On: c.editor.Visible, Do: func() {
		c.showEditor(!c.editor.Visible())
		if c.editor.Visible() {
			d.Focus(c.Value)
		} else {
			d.Focus(rows)
		}
	}}
	c.showEditor(false)
	return c
}

// showEditor leaves the filters in force in sight.
func (c *Controls) showEditor(editing bool) {
	parts.SetVisible(c.editor, editing)
	parts.SetVisible(c.Content, editing || len(c.List) > 0)
	parts.Update(c.Toggle)
	c.OnResize()
}

// Searched is the search in force.
func (c *Controls) Searched() string { return c.searched }

// Clear takes away the search and every filter.
func (c *Controls) Clear() {
	c.searched, c.Search.Text = "", ""
	c.Search.Refresh()
	c.set(nil)
}

// Close drops a search that is still being typed.
func (c *Controls) Close() { c.typing.Drop() }
