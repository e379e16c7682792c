package diffview

import (
	"testing"

	"github.com/stretchr/testify/require"

	"lookback/app/browse"
	"lookback/engines"
)

func TestTheTwoSidesOfAChangedCellNeverLookTheSame(t *testing.T) {
	// The grid draws a space at the edge as a dot.
	row := browse.DiffRow{Before: []engines.Cell{engines.Text(" a")}, After: []engines.Cell{engines.Text("·a")}}
	require.Equal(t, `" a"`, lane{side: before}.changedCell(row, browse.DiffColumn{}).Text)
	require.Equal(t, `"\u00b7a"`, lane{side: after}.changedCell(row, browse.DiffColumn{}).Text)
}
