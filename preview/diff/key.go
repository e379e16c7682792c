package diff

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"lookback/engines"
	"lookback/engines/errs"
	"lookback/engines/say"
	"lookback/preview/duck"
)

// takeKey settles on the given key or the saved one, if there is one.
func (d *Diff) takeKey(options Options) error {
	d.setKey(nil, KeyNone)
	switch {
	case options.NoKey && len(options.Key) > 0:
		return errs.New(errs.BadInput, "a diff has a key or none; ask for one of the two")
	case options.NoKey:
	case len(options.Key) > 0:
		return d.useKey(options.Key, KeyGiven)
	case len(options.SavedKey) > 0:
		if d.useKey(options.SavedKey, KeySaved) != nil {
			d.warn(say.Text("The saved key %s is not among the compared columns, so it was not used.", say.QuoteList(options.SavedKey, 10)))
		}
	}
	return nil
}

func (d *Diff) useKey(names []string, source KeySource) error {
	var key []int
	for _, name := range names {
		i, err := d.findColumn(name)
		switch {
		case err != nil:
			return err
		case d.Columns[i].Ignored:
			return errs.New(errs.BadInput, "column %q cannot be both the key and ignored; drop one of the two", name)
		case !d.Columns[i].Compared():
			return errs.New(errs.BadInput, "column %q is only on one side, so it cannot be the key; choose another", name)
		case !slices.Contains(key, i):
			key = append(key, i)
		}
	}
	d.setKey(key, source)
	return nil
}

func (d *Diff) setKey(key []int, source KeySource) {
	for _, i := range d.key {
		d.Columns[i].Key = false
	}
	d.key, d.Key, d.KeySource = key, []string{}, source
	for _, i := range key {
		d.Columns[i].Key = true
		d.Key = append(d.Key, d.Columns[i].Name)
	}
}

var keyLikeName = regexp.MustCompile(`(?i)(^|[^a-z])(id|uuid|code|c[oó]digo|cod|sku|symbol|ref|no|nr|num|number)$|key$|(?-i:[a-z]I[dD]$)`)

// keyCandidates lists what could be a key, the likeliest first: single columns, then pairs and triples of the first few.
func (d *Diff) keyCandidates() [][]int {
	var named, others, numbers []int
	compared := d.compared()
	for _, i := range compared {
		column := d.fields[i].column[after]
		_, scale, _ := duck.DecimalShape(column)
		switch kind := column.Kind(); {
		case scale > 0, kind == engines.KindFloat, kind == engines.KindBoolean, kind == engines.KindJSON, kind == engines.KindNested:
		case keyLikeName.MatchString(column.Name):
			named = append(named, i)
		case !column.Numeric() || i == compared[0]:
			others = append(others, i)
		default:
			numbers = append(numbers, i)
		}
	}
	// A column called like an id is likeliest, then the first. Any other number may be a measure that is unique by
	// chance, so it is only ever the last part of a key, as a line number is.
	likely := named[:min(len(named), 8)]
	if len(others) > 0 && others[0] == compared[0] {
		likely, others = append(slices.Clone(likely), others[0]), others[1:]
	}
	others = others[:min(len(others), 8)]
	all := slices.Concat(likely, others)
	all = all[:min(len(all), 4)]
	candidates := slices.Concat(choose(likely, 1), choose(likely[:min(len(likely), 5)], 2), choose(others, 1), choose(all, 2), choose(all, 3))
	if len(likely) > 0 && len(numbers) > 0 && numbers[0] == likely[0]+1 {
		candidates = append(candidates, []int{likely[0], numbers[0]})
	}
	return candidates
}

// choose lists the ways to pick n of the columns, each in table order.
func choose(columns []int, n int) [][]int {
	if n == 0 {
		return [][]int{nil}
	}
	var ways [][]int
	for i, first := range columns {
		for _, rest := range choose(columns[i+1:], n-1) {
			ways = append(ways, slices.Sorted(slices.Values(append([]int{first}, rest...))))
		}
	}
	return ways
}

// suggestKey takes the likeliest candidate that tells apart the sampled and the differing rows of each side.
// Rows that are wholly equal count once, so that a doubled load does not hide the key.
// 64-bit hashes are enough here: a collision only costs a suggestion.
func (d *Diff) suggestKey(ctx context.Context, differing [2]duck.Relation) error {
	candidates := d.keyCandidates()
	if len(candidates) == 0 {
		return nil
	}
	sides, err := d.sample(ctx)
	if err != nil {
		return err
	}
	var parts []string
	for side, rows := range sides {
		values := duck.List(len(candidates), func(i int) string {
			return fmt.Sprintf("hash(%s) AS k%d", duck.SortKey(d.sameOn(candidates[i], side, "")), i)
		})
		parts = append(parts, fmt.Sprintf("SELECT %d AS side, hash(%s) AS whole, %s FROM ((%s) UNION ALL (%s))",
			side, duck.SortKey(d.sameOn(d.compared(), side, "")), values, rows.SQL, differing[side].Limit(SampleRows).SQL))
	}
	table, err := d.work.Table(ctx, strings.Join(parts, " UNION ALL "))
	if err != nil {
		return err
	}
	defer d.work.Drop(table)
	for i, candidate := range candidates {
		if len(candidate) == len(d.compared()) && len(candidate) > 1 {
			continue // it would leave no column to change
		}
		clashes, err := d.work.Int(ctx, fmt.Sprintf(
			"SELECT count(*) FROM (SELECT 1 FROM %s GROUP BY side, k%d HAVING min(whole) <> max(whole))", table, i))
		if err != nil {
			return err
		}
		if clashes == 0 {
			d.setKey(candidate, KeySuggested)
			break
		}
	}
	return nil
}

// keyOf is one side's key as a single value.
func (d *Diff) keyOf(side int, table string) string {
	return duck.SortKey(d.sameOn(d.key, side, table))
}

// findRepeatsInSample looks in the whole snapshots for the keys of differing rows.
func (d *Diff) findRepeatsInSample(ctx context.Context) error {
	sides, err := d.sample(ctx)
	if err != nil {
		return err
	}
	repeats, err := d.work.Int(ctx, fmt.Sprintf(`
		SELECT count(*) FROM (
			SELECT 1 FROM (SELECT 0 AS side, %[1]s AS k FROM (%[3]s) UNION ALL SELECT 1, %[2]s FROM (%[4]s))
			WHERE k IN (SELECT %[1]s FROM (%[5]s) UNION ALL SELECT %[2]s FROM (%[6]s)) GROUP BY side, k HAVING count(*) > 1)`,
		d.keyOf(before, ""), d.keyOf(after, ""), sides[before].SQL, sides[after].SQL, d.rest[before].SQL, d.rest[after].SQL))
	d.KeyRepeats = repeats > 0
	return err
}
