package diff

import (
	"strings"

	"lookback/engines"
	"lookback/engines/say"
)

// terms states each option that makes the comparison less than exact and whole, with what it let pass.
func (d *Diff) terms(options Options) []say.Sentence {
	terms := []say.Sentence{}
	if len(options.Where) > 0 {
		terms = append(terms, say.Text("Only rows where %s were compared.", joined(options.Where)))
	}
	for _, column := range d.Columns {
		if column.NameBefore != "" && !column.Renamed && !sameName(column.NameBefore, column.Name) {
			terms = append(terms, say.Text("Column %q was compared with %q.", column.NameBefore, column.Name))
		}
	}
	if options.IgnoreCase {
		terms = append(terms, say.Text("Ignoring letter case alone let %s pass.", say.Rows(d.CaseOnly)))
	}
	if len(options.Tolerances) > 0 {
		var cells int64
		for _, column := range d.Columns {
			cells += column.WithinTolerance
		}
		var tolerances []say.Sentence
		for _, tolerance := range options.Tolerances {
			tolerances = append(tolerances, tolerance.describe())
		}
		terms = append(terms, say.Text("The tolerance %s let %s pass, and so %s.", say.Join("; ", tolerances...),
			say.Plural(cells, "%s cell", "%s cells"), say.Plural(d.WithinTolerance-d.CaseOnly, "%s whole row", "%s whole rows")))
	}
	return terms
}

func joined(filters []engines.Filter) string {
	texts := make([]string, len(filters))
	for i, filter := range filters {
		texts[i] = filter.String()
	}
	return strings.Join(texts, ", ")
}
