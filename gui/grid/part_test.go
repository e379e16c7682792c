package grid_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"lookback/gui/grid"
)

func TestTheDifferingPartIsMarkedAndInSight(t *testing.T) {
	long := strings.Repeat("same ", 40)
	for _, c := range [][3]string{
		{"Rua das Flores 12, Porto", "Rua das Flores 21, Porto", "…das Flores [12], Porto"},
		{"café", "cafè", "caf[é]"},
		{"é!", "ĩ!", "[é]!"},
		{"aa", "aaa", "aa[]"},
		{"aaa", "aa", "aa[a]"},
		{long + "end", long + "END", "…e same same [end]"},
	} {
		cell := grid.Cell{Text: c[0]}.Marking(grid.Differing(c[0], c[1]))
		from, to := cell.Marked.From, cell.Marked.To
		assert.Equal(t, c[2], strings.Replace(cell.Text[:from]+"["+cell.Text[from:to]+"]"+cell.Text[to:], "… ", "…", 1))
	}
}
