package main

import (
	"encoding/json"
	"fmt"
	"slices"

	"lookback/preview/duck"
)

// sides compares a stored table with a file, exactly and then apart from rounding.
func (b *bench) sides() {
	from, to := b.version(0), b.version(1)
	exact := b.cli(b.loaded(lineitem, from), "compare", "t", to, "--limit", "200")
	b.against("Compare of a table with a file", exact, lineitem, from, to, 0)

	lenient := job{args: append(slices.Clone(exact.args), "--tolerance", "0.01%", "--group-by", "l_shipmode")}
	results := b.measure(lenient, exact)
	report("The same with a tolerance and groups", results[0], "exact", results[1], 0)
}

// ask joins a stored snapshot with a file.
func (b *bench) ask() {
	const join = "SELECT count(*) FROM %s a JOIN %s b USING (l_orderkey, l_linenumber) WHERE a.l_quantity <> b.l_quantity"
	from, to := b.version(0), b.version(1)
	ours := b.cli(b.loaded(lineitem, from), "sql", fmt.Sprintf(join, "old", "new"), "--table", "old=t", "--table", "new="+to)
	results := b.measure(ours, b.sql(fmt.Sprintf(join, duck.ReadParquet(from), duck.ReadParquet(to))))
	var answer struct{ Rows [][]string }
	check(json.Unmarshal([]byte(results[0].output), &answer))
	agree("sql", answer.Rows[0][0], results[1].output)
	report("SQL that joins a snapshot with a file", results[0], "DuckDB", results[1], 0)
}
