package browse_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lookback/app/apptest"
	"lookback/app/browse"
	"lookback/app/lists"
	"lookback/engines"
	"lookback/engines/say"
)

func TestADiffCanBeSearchedSortedAndExplained(t *testing.T) {
	w := apptest.New(t)
	before, after := []string{"id,kind,price"}, []string{"id,kind,price"}
	for id := 1; id <= 60; id++ {
		kind := []string{"Bakery", "Coffee", "Tea", "Cups"}[id%4]
		before = append(before, fmt.Sprintf("%d,%s,%d.50", id, kind, id))
		switch kind {
		case "Coffee":
			after = append(after, fmt.Sprintf("%d,%s,%d50.00", id, kind, id))
		case "Tea", "Cups":
			after = append(after, before[id])
		}
	}
	w.Write("menu", before...)
	w.Write("menu", after...)
	whole, err := w.Browse.OpenDiff(t.Context(), browse.DiffRequest{Table: apptest.Ref("menu")})
	require.NoError(t, err)
	defer whole.Close()

	patterns, err := whole.Patterns(t.Context())
	require.NoError(t, err)
	assert.Equal(t, []string{
		`All 15 removed rows have kind "Bakery".`, `All 15 changed rows had kind "Coffee".`, "In all 15 rows where price changed, it is 100 times what it was.",
	}, lists.Map(patterns, say.Sentence.String))

	moved, err := whole.ChangedBy(t.Context())
	require.NoError(t, err)
	assert.Equal(t, "+43807.50", moved["price"], "the removed rows are left out")

	idsOf := func(narrowing browse.Narrowing) string {
		part, err := whole.Narrow(t.Context(), narrowing)
		require.NoError(t, err)
		defer part.Close()
		rows, err := part.Page(t.Context(), browse.DiffFilter{}, 0, 100)
		require.NoError(t, err)
		require.EqualValues(t, len(rows), part.DifferingRows())
		return strings.Join(lists.Map(rows, func(row browse.DiffRow) string { return row.Before[0].Text }), " ")
	}
	small := []engines.Filter{{Column: "price", Op: engines.Less, Value: "10"}}
	assert.Equal(t, "1 4 5 8 9", idsOf(browse.Narrowing{Where: small}), "either side of a changed row may match")
	assert.Equal(t, "9 5 1 8 4", idsOf(browse.Narrowing{Where: small, Sort: engines.Sort{Column: "price", Descending: true}}))
	assert.Equal(t, "4 8", idsOf(browse.Narrowing{Where: small, Search: "BAKE"}))
	assert.Equal(t, "57", idsOf(browse.Narrowing{Search: "5750"}))
	groups, err := whole.GroupBy(t.Context(), "kind")
	require.NoError(t, err)
	assert.Equal(t, "1 5 9", idsOf(browse.Narrowing{Where: small, GroupBy: "kind", Group: groups.Groups[1]}))
	assert.Empty(t, idsOf(browse.Narrowing{Search: "%' OR true --"}))
}
