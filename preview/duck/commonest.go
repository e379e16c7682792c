package duck

import (
	"context"
	"fmt"
	"strconv"

	"lookback/engines"
)

// OneColumn leaves out every column but the one at a position.
func (r Relation) OneColumn(position int) Relation {
	return Relation{Columns: r.Columns[position : position+1], SQL: "SELECT rid, " + Col(position) + " AS c0 FROM (" + r.SQL + ")"}
}

// Commonest gives at most limit of the values of the first column, the most frequent first.
func (w *Work) Commonest(ctx context.Context, rows Relation, limit int) ([]engines.ValueCount, error) {
	found, err := w.Cells(ctx, fmt.Sprintf("SELECT %s, n FROM (SELECT c0, count(*) AS n FROM (%s) GROUP BY c0 ORDER BY n DESC, c0 LIMIT %d) ORDER BY n DESC, c0",
		ToText(rows.Columns[0], Col(0)), rows.SQL, limit))
	counts := make([]engines.ValueCount, len(found))
	for i, row := range found {
		counts[i].Value = row[0]
		counts[i].Rows, _ = strconv.ParseInt(row[1].Text, 10, 64) // a count is always a number
	}
	return counts, err
}
