package browse_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lookback/app/apptest"
	"lookback/engines"
)

// Each history says in which of its snapshots the rows are there.
func TestBisectFindsAWriteAfterWhichTheRowsWereGone(t *testing.T) {
	w := apptest.New(t)
	lost := []engines.Filter{{Column: "kind", Op: engines.Equal, Value: "lost"}}
	for _, there := range []string{"x.", "xxxx.....", "...x......", "xx..xx.", "....", "..xx", "."} {
		table := "t" + there
		var ids []string
		for i, mark := range there {
			ids = append(ids, w.Write(table, "id,kind", fmt.Sprint(i, ",kept"), "100,"+map[rune]string{'x': "lost", '.': "other"}[mark]))
		}
		found, err := w.Browse.BisectGone(t.Context(), apptest.Ref(table), lost)
		require.NoError(t, err)
		if last := strings.LastIndex(there, "x"); last < 0 || last == len(there)-1 {
			assert.Nil(t, found.SnapshotID, there)
		} else {
			assert.Equal(t, &ids[last+1], found.SnapshotID, there)
			assert.Equal(t, ids[last], found.PreviousSnapshotID, there)
			assert.EqualValues(t, 1, found.Rows)
		}
	}
}
