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

func TestNoPageAsksForMoreThanASmallWindow(t *testing.T) {
	s := prices(t).start("prices")
	s.menu("Português")
	for _, tab := range []fyne.KeyName{fyne.Key1, fyne.Key2, fyne.Key3, fyne.Key4} {
		s.ctrl(tab)
		least := s.window.Content().MinSize()
		assert.LessOrEqual(t, least.Width, float32(800))
		assert.LessOrEqual(t, least.Height, float32(530), "the menu bar takes the rest")
	}
}
