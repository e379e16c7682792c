package diff

import (
	"encoding/csv"
	"slices"
	"strings"

	"lookback/engines"
	"lookback/engines/errs"
)

// Rename pairs a column of the earlier side with one of the later side that has another name.
type Rename struct{ Old, New string }

// ParseRename reads OLD=NEW. A name with = in it goes in double quotes.
func ParseRename(text string) (Rename, error) {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma = '='
	reader.LazyQuotes = true
	names, _ := reader.Read() // what cannot be read has no two names
	if len(names) != 2 || slices.Contains(names, "") {
		return Rename{}, errs.New(errs.BadInput, "cannot read the renaming %q; write OLD=NEW, as in client=customer", text)
	}
	return Rename{Old: names[0], New: names[1]}, nil
}

// PairColumns is engines.MatchColumns with some of the earlier columns renamed.
func PairColumns(before, after []engines.Column, renames []Rename) ([]engines.ColumnPair, error) {
	renamed, after := slices.Clone(before), slices.Clone(after)
	moved := map[int]bool{}
	for _, rename := range renames {
		from, err := engines.FindColumn(before, rename.Old)
		if err != nil {
			return nil, errs.New(errs.NotFound, "on the first side, %w", err)
		}
		to, err := engines.FindColumn(after, rename.New)
		if err != nil {
			return nil, errs.New(errs.NotFound, "on the second side, %w", err)
		}
		if moved[from] {
			return nil, errs.New(errs.BadInput, "column %q is renamed twice; give it one new name", before[from].Name)
		}
		moved[from] = true
		renamed[from].Name = after[to].Name
		// A person's word goes before the table's own ids.
		renamed[from].Field, after[to].Field = engines.Field{}, engines.Field{}
	}
	for from := range moved {
		for other := range renamed {
			if other != from && renamed[other].Name == renamed[from].Name {
				return nil, errs.New(errs.BadInput, "columns %q and %q would both be %q; rename only one of them to that",
					before[min(from, other)].Name, before[max(from, other)].Name, renamed[from].Name)
			}
		}
	}
	return engines.MatchColumns(renamed, after), nil
}

// WhereBefore is Where in the names of the earlier side.
func (o Options) WhereBefore() []engines.Filter {
	filters := slices.Clone(o.Where)
	for i, filter := range o.Where {
		for _, rename := range o.Renames {
			if sameName(rename.New, filter.Column) {
				filters[i].Column = rename.Old
			}
		}
	}
	return filters
}

func sameName(a, b string) bool { return strings.EqualFold(strings.TrimSpace(a), strings.TrimSpace(b)) }
