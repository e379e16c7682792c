package gui_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lookback/app/apptest"
	"lookback/app/lists"
	"lookback/app/naming"
)

// axis is the chart's least and greatest figure.
func (s *steward) axis() (labels []string) {
	for _, label := range all[*canvas.Text](s) {
		if label.Alignment == fyne.TextAlignTrailing && label.Position().X == 0 {
			labels = append(labels, label.Text)
		}
	}
	return labels
}

func TestTheChartShowsWhatIsChosen(t *testing.T) {
	s := newSteward(t)
	s.Write("sales", "id,price,note", "1,1.25,a", "2,2.00,b")
	s.Write("sales", "id,price,note", "1,125.00,", "2,2.00,b")
	s.Write("sales", "id,price,note", "1,1000.50,", "2,3.00,", "3,1.00,")
	require.NoError(t, s.Browse.SetKey(t.Context(), apptest.Ref("sales"), []string{"id"}))
	s.start("sales")
	assert.Equal(t, []string{"2", "3"}, s.axis())
	s.pick("A column's total")
	assert.Equal(t, []string{"3.25", "1,004.50"}, s.axis())
	s.pick("id")
	assert.Equal(t, []string{"3", "6"}, s.axis())
	s.pick("A column's NULLs")
	s.pick("note")
	assert.Equal(t, []string{"0", "3"}, s.axis())
	s.pick("Rows changed")
	assert.Equal(t, []string{"1", "3"}, s.axis())
}

func TestHelpHasAGuideAGlossaryAndThePagesShortcuts(t *testing.T) {
	s := prices(t).start("prices")
	s.keys(fyne.KeyF1)
	s.sees("Repair a bad load")
	s.write("made for itself")
	s.sees("Housekeeping")
	assert.NotContains(t, s.screen(), "Repair a bad load")
	s.press("Shortcuts")
	s.sees("Undo this write\nCtrl+Shift+U")
}

func TestAFilePickerListsOneType(t *testing.T) {
	folder := t.TempDir()
	for _, name := range []string{"a.CSV", "b.csv.gz", "c.parquet", "d.png"} {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), nil, 0o600))
	}
	require.NoError(t, os.Mkdir(filepath.Join(folder, "sub"), 0o700))
	s := newSteward(t).start()
	names := func() []string {
		return lists.Map(s.rows(), func(row string) string { return strings.Split(row, "|")[0] })
	}
	s.ctrl(fyne.KeyO)
	s.enter(folder)
	assert.Equal(t, []string{"sub", "a.CSV", "b.csv.gz", "c.parquet"}, names())
	s.pick("Parquet")
	assert.Equal(t, []string{"sub", "c.parquet"}, names())
	s.pick("Any file")
	assert.Len(t, names(), 5)
}

// fits checks that no control reaches past the window's edge.
func (s *steward) fits(what string) {
	s.t.Helper()
	// The real driver lays out again whatever has changed its least size.
	for _, box := range all[*fyne.Container](s) {
		box.Refresh()
	}
	room := s.window.Canvas().Size()
	require.Equal(s.t, fyne.NewSize(800, 560), room, "%s made the window grow", what)
	for _, control := range all[fyne.Disableable](s) {
		object := control.(fyne.CanvasObject)
		left := fyne.CurrentApp().Driver().AbsolutePositionForObject(object).X
		assert.LessOrEqual(s.t, left+object.Size().Width, room.Width, "a %T in %s", control, what)
	}
}

func TestEverythingFitsASmallWindowInPortuguese(t *testing.T) {
	s := prices(t)
	require.NoError(t, os.WriteFile(filepath.Join(s.Home(), "desktop.json"), []byte(`{"language":"pt","width":800,"height":560}`), 0o600))
	s.start().fits("the welcome")
	s.shell.Drop(apptest.File(t, "a;b", "1,5;2"))
	s.settle()
	s.fits("the import")
	s.keys(fyne.KeyEscape)

	s.shell.OpenProject(naming.LocalProject)
	s.settle()
	for _, key := range []fyne.KeyName{fyne.Key1, fyne.Key2, fyne.KeyR, fyne.KeyS, fyne.KeyComma, fyne.KeyO, fyne.KeyL} {
		s.ctrl(key)
		s.fits("a project's Ctrl+" + string(key))
		s.keys(fyne.KeyEscape)
	}
	s.shell.OpenTable(apptest.Ref("prices"))
	s.settle()
	s.keys(fyne.KeyDown)
	for _, key := range []fyne.KeyName{fyne.KeyR, fyne.Key1, fyne.Key2, fyne.Key3, fyne.Key4} {
		s.ctrl(key)
		s.fits("a table's Ctrl+" + string(key))
		s.keys(fyne.KeyEscape)
	}
}
