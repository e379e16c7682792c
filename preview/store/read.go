package store

import (
	"fmt"
	"strconv"
	"strings"

	"lookback/preview/duck"
)

// All is the version's rows, in no set order. Their rid is the order in which they were added.
func (v *Version) All() (duck.Relation, error) {
	return v.living(0, len(v.layers))
}

// living is the rows that layers from..to-1 add and that none of them removes.
func (v *Version) living(from, to int) (duck.Relation, error) {
	added, err := v.added(from, to)
	if err != nil {
		return added, err
	}
	removed, found, err := v.removed(from+1, to)
	if err != nil || !found {
		return added, err
	}
	return without(added, removed), nil
}

func without(rows, gone duck.Relation) duck.Relation {
	return duck.Relation{
		Columns: rows.Columns,
		SQL:     "SELECT * FROM (" + rows.SQL + ") ANTI JOIN (SELECT rid FROM (" + gone.SQL + ")) USING (rid)",
	}
}

// added is every row that layers from..to-1 add.
func (v *Version) added(from, to int) (duck.Relation, error) {
	var files []*dataFile
	var starts []string
	for i := from; i < to; i++ {
		if file := v.layers[i].Added; file != nil {
			files, starts = append(files, file), append(starts, strconv.FormatInt(v.starts[i], 10))
		}
	}
	if len(files) == 0 {
		return duck.Empty(v.Columns), nil
	}
	start := starts[0]
	if len(files) > 1 {
		start = "[" + strings.Join(starts, ", ") + "][CAST(file_index AS BIGINT) + 1]"
	}
	return v.read(start+" + file_row_number", files)
}

// removed is every row that layers from..to-1 remove, with the id that it had.
func (v *Version) removed(from, to int) (rows duck.Relation, found bool, err error) {
	var files []*dataFile
	for i := from; i < to; i++ {
		if file := v.layers[i].Removed; file != nil {
			files = append(files, file)
		}
	}
	if len(files) == 0 {
		return duck.Empty(v.Columns), false, nil
	}
	rows, err = v.read("rid", files)
	return rows, true, err
}

// read is the one way from files to SQL, so that no file is read unchecked.
func (v *Version) read(rid string, files []*dataFile) (duck.Relation, error) {
	if err := v.store.verify(files); err != nil {
		return duck.Relation{}, err
	}
	paths := duck.List(len(files), func(i int) string { return duck.Path(v.store.path(files[i].name())) })
	return duck.Relation{
		Columns: v.Columns,
		SQL: fmt.Sprintf("SELECT %s AS rid, %s FROM read_parquet([%s], hive_partitioning = false)",
			rid, duck.Cols(len(v.Columns)), paths),
	}, nil
}

// Between returns two bags whose difference is that of the two versions. Where the versions share a base, the bags
// hold only rows that some write between them touched; otherwise they are the whole versions.
func Between(from, to *Version) (before, after duck.Relation, err error) {
	shared := sharedLayers(from.layers, to.layers)
	if before, err = onlyIn(from, to, shared); err != nil {
		return before, after, err
	}
	after, err = onlyIn(to, from, shared)
	return before, after, err
}

// Related is whether Between costs only what changed.
func Related(a, b *Version) bool { return sharedLayers(a.layers, b.layers) > 0 }

func sharedLayers(a, b []layer) int {
	shared := 0
	for shared < min(len(a), len(b)) && a[shared].id == b[shared].id {
		shared++
	}
	return shared
}

// onlyIn is the rows of v whose ids are not alive in other: those that it added itself,
// and the shared ones that only other removed.
func onlyIn(v, other *Version, shared int) (duck.Relation, error) {
	own, err := v.living(shared, len(v.layers))
	if err != nil || shared == 0 {
		return own, err
	}
	lostThere, found, err := other.removed(shared, len(other.layers))
	if err != nil || !found {
		return own, err
	}
	lostThere = lostThere.Where("rid < " + strconv.FormatInt(v.starts[shared], 10))
	lostHere, found, err := v.removed(shared, len(v.layers))
	if found {
		lostThere = without(lostThere, lostHere)
	}
	if shared == len(v.layers) {
		return lostThere, err
	}
	return duck.Relation{Columns: v.Columns, SQL: "(" + lostThere.SQL + ") UNION ALL (" + own.SQL + ")"}, err
}
