package writefile

import (
	"context"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"lookback/engines"
	"lookback/engines/say"
	"lookback/preview/diff"
)

// Report says what a diff is of, for someone who was not there.
type Report struct {
	// Subject is the table or the files.
	Subject string
	// Before and After describe the two sides.
	Before, After say.Sentence
	// Notes are shown with the diff's warnings.
	Notes []say.Sentence
	Time  time.Time
	// Filter chooses the rows to list. The counts always cover all.
	Filter diff.Filter
	// Raw is as in Options.
	Raw bool
	// Translate, if set, puts the report's sentences into another language.
	Translate func(say.Sentence) string
}

func (r Report) show(sentence say.Sentence) string {
	if r.Translate == nil {
		return sentence.String()
	}
	return r.Translate(sentence)
}

// Diff writes a diff in the format that the path's extension names. The path is replaced only by a complete file.
func Diff(ctx context.Context, d *diff.Diff, path string, report Report) (result Result, err error) {
	format, err := FormatOf(path, DiffFormats)
	if err != nil {
		return result, err
	}
	total, err := d.Count(report.Filter)
	if err != nil {
		return result, err
	}
	summary := d.Summary
	summary.Warnings = slices.Concat(summary.Terms, summary.Warnings, report.Notes)
	changes := newDiffRows(ctx, d, report)
	defer changes.Close()
	rows := engines.Watch(ctx, changes, say.Text("Writing %s", filepath.Base(path)), total)
	err = Replace(path, func(out io.Writer) (err error) {
		switch format {
		case WorkbookFormat:
			if err := checkSheetSize(total, len(changes.columns)); err != nil {
				return err
			}
			changes.tellApart = true
			result, err = writeWorkbook(d.Work(), out, func(book *workbook) (int64, error) {
				if err := book.writeSummary(summary, report, total); err != nil {
					return 0, err
				}
				return book.writeTable(report.show(say.Text("Changes")), rows, changes.look)
			})
		case HTMLFormat:
			result, err = writeHTML(out, summary, report, total, rows, &changes.current)
		default:
			result, err = CSV(out, rows, report.Raw)
		}
		return err
	})
	return result, err
}

// fact is one line of a summary.
type fact struct{ Label, Value string }

// facts says what was compared, and how.
func (r Report) facts(summary diff.Summary, listed int64) []fact {
	facts := []fact{
		{r.show(say.Text("Before")), r.show(r.Before)},
		{r.show(say.Text("After")), r.show(r.After)},
		{r.show(say.Text("Key")), r.show(describeKey(summary))},
		{r.show(say.Text("Written")), say.When(r.Time).String()},
	}
	if listed < summary.DifferingRows() {
		chosen := say.Text("A filter chose %s of the %s rows that differ", say.Number(listed), say.Number(summary.DifferingRows()))
		facts = append(facts, fact{r.show(say.Text("Listed")), r.show(chosen)})
	}
	return facts
}

func describeKey(summary diff.Summary) say.Sentence {
	key := say.QuoteList(summary.Key, len(summary.Key))
	return map[diff.KeySource]say.Sentence{
		diff.KeyGiven:     say.Verbatim(key),
		diff.KeySaved:     say.Text("%s (the table's saved key)", key),
		diff.KeySuggested: say.Text("%s (suggested)", key),
		diff.KeyNone:      say.Text("None, so rows are only added or removed"),
	}[summary.KeySource]
}

// count is one of a diff's four numbers.
type count struct {
	Change diff.Change
	Label  string
	Rows   int64
}

func (r Report) counts(summary diff.Summary) []count {
	return []count{
		{diff.Added, r.show(say.Text("Added")), summary.Added}, {diff.Removed, r.show(say.Text("Removed")), summary.Removed},
		{diff.Changed, r.show(say.Text("Changed")), summary.Changed}, {"unchanged", r.show(say.Text("Unchanged")), summary.Unchanged},
	}
}

func (r Report) columnHeadings() []string {
	return []string{
		r.show(say.Text("Column")), r.show(say.Text("Type")), r.show(say.Text("Status")), r.show(say.Text("Rows changed")), r.show(say.Text("Change in total")),
	}
}

func (r Report) status(column diff.Column) string {
	var words []string
	for _, state := range []struct {
		holds bool
		word  say.Sentence
	}{
		{column.Key, say.Text("Key")}, {column.Status == diff.ColumnAdded, say.Text("Added")}, {column.Status == diff.ColumnRemoved, say.Text("Removed")},
		{column.Status == diff.ColumnRetyped, say.Text("Was %s", column.TypeBefore)}, {column.Ignored, say.Text("Ignored")},
	} {
		if state.holds {
			words = append(words, r.show(state.word))
		}
	}
	return strings.Join(words, ", ")
}

func (r Report) title() string { return r.show(say.Text("Changes in %s", r.Subject)) }

func (b *workbook) writeSummary(summary diff.Summary, report Report, listed int64) error {
	s, err := b.newSheet(report.show(say.Text("Summary")), []int{28, 22, 24, 18, 22})
	if err != nil {
		return err
	}
	s.textRow(headerLook, report.title(), "", "", "", "")
	for _, f := range report.facts(summary, listed) {
		s.textRow(plainLook, f.Label, f.Value)
	}
	s.textRow(plainLook)
	for _, c := range report.counts(summary) {
		s.text(c.Label, changeLooks[c.Change])
		s.add(c.Rows, plainLook, wholeFormat)
		s.endRow()
	}
	for _, warning := range summary.Warnings {
		s.textRow(plainLook, report.show(say.Text("Note")), report.show(warning))
	}
	s.textRow(plainLook)
	s.textRow(headerLook, report.columnHeadings()...)
	for _, column := range summary.Columns {
		for _, text := range []string{column.Name, column.Type, report.status(column)} {
			s.text(text, plainLook)
		}
		s.add(column.Changed, plainLook, wholeFormat)
		s.text(column.TotalChange, plainLook)
		s.endRow()
	}
	return s.close()
}
