package gui_test

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/test"
	"fyne.io/fyne/v2/widget"
	"github.com/stretchr/testify/require"

	"lookback/app/apptest"
	"lookback/app/workspace"
	"lookback/gui"
	"lookback/gui/grid"
	"lookback/gui/parts"
)

// steward uses the real window over a real workspace, knowing only what is on the screen.
// The test's goroutine is the window's thread.
type steward struct {
	// opening keeps a read that starts with the window from asking for a password before there is one.
	opening sync.Mutex
	*apptest.Workspace
	t      testing.TB
	window fyne.Window
	shell  *gui.Window
	posted chan func()
	closed bool
}

const patience = time.Minute

func newSteward(t testing.TB) *steward {
	s := &steward{t: t}
	s.Workspace = apptest.New(t, func(c *workspace.Config) {
		c.AskPassword = func(project string) (string, error) {
			s.opening.Lock()
			shell := s.shell
			s.opening.Unlock()
			return shell.AskPassword(project)
		}
	})
	require.NoError(t, os.WriteFile(filepath.Join(s.Home(), "desktop.json"), []byte(`{"language":"en"}`), 0o600))
	test.NewTempApp(t)
	t.Cleanup(s.stop)
	return s
}

func (s *steward) open() {
	s.opening.Lock()
	defer s.opening.Unlock()
	posted := make(chan func(), 1<<16)
	s.posted, s.window, s.closed = posted, fyne.CurrentApp().NewWindow(""), false
	s.window.SetOnClosed(func() { s.closed = true })
	s.shell = gui.New(s.t.Context(), s.window, s.App, gui.Options{Post: func(do func()) { posted <- do }, Poll: 100 * time.Millisecond})
}

// start opens the window, on a table if one is named, and waits for it to fill.
func (s *steward) start(table ...string) *steward {
	s.open()
	for _, name := range table {
		s.shell.OpenTable(apptest.Ref(name))
	}
	s.settle()
	return s
}

func (s *steward) stop() {
	if s.shell != nil {
		s.shell.Stop()
		s.shell = nil
	}
}

func (s *steward) until(what string, done func() bool) {
	s.t.Helper()
	for deadline := time.After(patience); !done(); {
		select {
		case do := <-s.posted:
			do()
		case <-deadline:
			s.t.Fatalf("gave up waiting for %s; the window shows:\n%s", what, s.screen())
		}
	}
}

func (s *steward) settle() {
	s.t.Helper()
	s.until("the work to end", func() bool { return !s.shell.Busy() })
}

func (s *steward) await(text string) {
	s.t.Helper()
	s.until(text, func() bool { return strings.Contains(s.screen(), text) })
}

// all lists the things of a type that are in sight, in the top dialog if there is one.
func all[T any](s *steward) (found []T) {
	var walk func(fyne.CanvasObject)
	walk = func(object fyne.CanvasObject) {
		if object == nil || !object.Visible() {
			return
		}
		if match, is := object.(T); is {
			found = append(found, match)
		}
		var children []fyne.CanvasObject
		switch o := object.(type) {
		case *fyne.Container:
			children = o.Objects
		case *container.AppTabs:
			children = append(children, o.Selected().Content)
		case *grid.Grid, *parts.Text:
		case fyne.Widget:
			children = test.WidgetRenderer(o).Objects()
		}
		for _, child := range children {
			walk(child)
		}
	}
	if top := s.window.Canvas().Overlays().Top(); top != nil {
		walk(top)
	} else {
		walk(s.window.Content())
	}
	return found
}

// screen is the text in sight, with a grid's cells between bars.
func (s *steward) screen() string {
	var lines []string
	for _, object := range all[fyne.CanvasObject](s) {
		switch o := object.(type) {
		case *grid.Grid:
			if lines = append(lines, rowsOf(o)...); o.Rows() == 0 {
				lines = append(lines, o.Empty)
			}
		case *parts.Text:
			lines = append(lines, o.String())
		case *widget.RichText:
			lines = append(lines, o.String())
		}
	}
	return strings.Join(lines, "\n")
}

func rowsOf(g *grid.Grid) (rows []string) {
	first, count := g.InSight()
	for row := first; row < first+count; row++ {
		cells := make([]string, len(g.Columns()))
		for column := range cells {
			cells[column] = g.CellAt(grid.Position{Row: row, Column: column}).Text
		}
		rows = append(rows, strings.Join(cells, "|"))
	}
	return rows
}

func (s *steward) sees(texts ...string) {
	s.t.Helper()
	for _, text := range texts {
		require.True(s.t, strings.Contains(s.screen(), text), "no %q in:\n%s", text, s.screen())
	}
}

// grid is the page's or the dialog's, which comes after the tree.
func (s *steward) grid() *grid.Grid {
	grids := all[*grid.Grid](s)
	return grids[len(grids)-1]
}

func (s *steward) rows() []string { return rowsOf(s.grid()) }

func (s *steward) button(label string) *parts.Button {
	s.t.Helper()
	for _, button := range all[*parts.Button](s) {
		if button.Text == label {
			return button
		}
	}
	s.t.Fatalf("no button %q in:\n%s", label, s.screen())
	return nil
}

func (s *steward) press(label string) {
	s.t.Helper()
	require.False(s.t, s.button(label).Disabled(), "%q is off in:\n%s", label, s.screen())
	test.Tap(s.button(label))
	s.settle()
}

// dropdown is a parts.Choice of any type.
type dropdown interface {
	SetSelectedIndex(int)
	SetOptions([]string)
}

// pick chooses the option that starts with a text, in whichever dropdown has it.
func (s *steward) pick(start string) {
	s.t.Helper()
	defer s.settle()
	for _, choice := range all[dropdown](s) {
		for i, option := range reflect.ValueOf(choice).Elem().FieldByName("Options").Interface().([]string) {
			if strings.HasPrefix(option, start) {
				choice.SetSelectedIndex(i)
				return
			}
		}
	}
	s.t.Fatalf("no option %q", start)
}

func (s *steward) tick(start string) {
	s.t.Helper()
	for _, check := range all[*parts.Check](s) {
		if strings.HasPrefix(check.Text, start) {
			test.Tap(check)
			s.settle()
			return
		}
	}
	s.t.Fatalf("no check box %q", start)
}

func (s *steward) focused() fyne.Focusable {
	s.t.Helper()
	focused := s.window.Canvas().Focused()
	require.NotNil(s.t, focused, "nothing has the keyboard")
	return focused
}

func (s *steward) keys(keys ...fyne.KeyName) {
	s.t.Helper()
	for _, key := range keys {
		if key == fyne.KeyTab {
			s.window.Canvas().FocusNext()
			continue
		}
		s.focused().TypedKey(&fyne.KeyEvent{Name: key})
		s.settle()
	}
}

func (s *steward) shifted(keys ...fyne.KeyName) {
	shift := &fyne.KeyEvent{Name: desktop.KeyShiftLeft}
	s.grid().KeyDown(shift)
	s.keys(keys...)
	s.grid().KeyUp(shift)
}

// write replaces the text of the entry that has the keyboard.
func (s *steward) write(text string) {
	s.t.Helper()
	s.focused().(*parts.Entry).SetText(text)
}

func (s *steward) enter(text string) {
	s.t.Helper()
	s.write(text)
	s.keys(fyne.KeyReturn)
}

func (s *steward) choose(matches func(*fyne.MenuItem) bool) {
	s.t.Helper()
	for menus := s.window.MainMenu().Items; len(menus) > 0; menus = menus[1:] {
		for _, item := range menus[0].Items {
			if item.ChildMenu != nil {
				menus = append(menus[:len(menus):len(menus)], item.ChildMenu)
			} else if matches(item) {
				item.Action()
				return
			}
		}
	}
	s.t.Fatal("no such menu item")
}

func (s *steward) menu(label string) {
	s.t.Helper()
	s.choose(func(item *fyne.MenuItem) bool { return item.Label == label })
	s.settle()
}

func (s *steward) ctrl(key fyne.KeyName) {
	s.t.Helper()
	s.choose(func(item *fyne.MenuItem) bool {
		shortcut, has := item.Shortcut.(*desktop.CustomShortcut)
		return has && shortcut.KeyName == key && shortcut.Modifier == fyne.KeyModifierShortcutDefault
	})
	s.settle()
}

// export saves what is in sight, and reads the file back.
func (s *steward) export(name string) string {
	s.t.Helper()
	s.ctrl(fyne.KeyE)
	return s.saveAs(name)
}

// saveAs answers the question of where to save, and reads the file back.
func (s *steward) saveAs(name string) string {
	s.t.Helper()
	path := filepath.Join(s.t.TempDir(), name)
	s.enter(path)
	content, err := os.ReadFile(path)
	require.NoError(s.t, err, s.screen())
	return string(content)
}

// prices is a table whose last load changed a price, dropped a row and added one.
func prices(t testing.TB) *steward {
	s := newSteward(t)
	s.Write("prices", "sku,name,price", "a,Tea,1.50", "b,Coffee,2.00", "c,Milk,0.80")
	s.Write("prices", "sku,name,price", "a,Tea,150.00", "b,Coffee,2.00", "d,Sugar,1.10")
	require.NoError(t, s.Browse.SetKey(t.Context(), apptest.Ref("prices"), []string{"sku"}))
	return s
}

var (
	goodPrices = []string{"a|Tea|1.50", "b|Coffee|2.00", "c|Milk|0.80"}
	badPrices  = []string{"a|Tea|150.00", "b|Coffee|2.00", "d|Sugar|1.10"}
)
