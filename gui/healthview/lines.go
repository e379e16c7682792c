package healthview

import (
	"cmp"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"lookback/app/findings"
	"lookback/app/health"
	"lookback/app/lists"
	"lookback/gui/grid"
	"lookback/gui/look"
	"lookback/gui/words"
)

// line is a table, and one of its findings if it has any.
type line struct {
	table   health.Table
	finding *health.Finding
	// first is false for a table's further findings.
	first bool
}

func linesOf(report health.Report) (lines []line) {
	for _, table := range report.Tables {
		if len(table.Findings) == 0 {
			lines = append(lines, line{table: table, first: true})
		}
		for i := range table.Findings {
			lines = append(lines, line{table: table, finding: &table.Findings[i], first: i == 0})
		}
	}
	return lines
}

func (l line) isSame(other line) bool {
	return l.table.Name == other.table.Name && (l.finding == nil || other.finding == nil || l.finding.ID == other.finding.ID)
}

func (v *View) makeList() {
	type field = grid.Field[line]
	once := func(column grid.Column, cell func(health.Table) grid.Cell) field {
		return field{Column: column, Cell: func(l line) grid.Cell {
			if !l.first {
				return grid.Cell{}
			}
			return cell(l.table)
		}}
	}
	fields := []field{
		once(grid.Column{Width: 30}, v.tickCell),
		once(grid.Column{Title: words.T("Table"), Width: 130}, nameCell),
		once(grid.Column{Title: words.T("Rows"), Width: 106, Spare: true}, chartCell),
		once(grid.Column{Title: words.T("Writes"), Right: true, Spare: true}, func(t health.Table) grid.Cell {
			if t.Waiting {
				return grid.Cell{}
			}
			return grid.Cell{Text: words.Number(t.Writes)}
		}),
		once(grid.Column{Title: words.T("Changes"), Width: 100, Spare: true}, func(t health.Table) grid.Cell { return grid.Cell{Text: changes(t)} }),
		{Column: grid.Column{Title: words.T("Finding"), Width: 400, Stretch: true}, Cell: v.findingCell},
	}
	v.list = grid.NewList(fields...)
	v.list.OnSelect = v.describe
	v.list.OnOpen(func(line) { v.openSelected() })
	v.list.OnClick = func(at grid.Position) {
		switch finding := v.list.Items[at.Row].finding; {
		case at.Column == 0:
			v.tickSelected()
		case finding != nil && finding.SnapshotID != "":
			v.openSelected()
		}
	}
	v.list.OnKey = func(key fyne.KeyName) bool {
		if key == fyne.KeySpace {
			v.tickSelected()
		}
		return key == fyne.KeySpace
	}
}

func (v *View) tickCell(t health.Table) grid.Cell { return grid.Tick(v.ticked[t.Name]) }

func toneOf(finding health.Finding) look.Tone {
	if finding.Severity == findings.Severe {
		return look.Bad
	}
	return look.Warn
}

func nameCell(t health.Table) grid.Cell {
	switch {
	case len(t.Findings) > 0:
		cell := grid.Toned(toneOf(t.Findings[0]), t.Name)
		cell.Bold = true
		return cell
	case t.Status == health.OK:
		return grid.Cell{Text: t.Name, Icon: theme.ConfirmIcon()}
	}
	return grid.Cell{Text: t.Name, Icon: theme.QuestionIcon(), Tone: look.Muted}
}

// chartCell shows the table's rows after each of its latest writes.
func chartCell(t health.Table) (cell grid.Cell) {
	if len(t.Recent) == 0 {
		return cell
	}
	byRows := func(a, b health.Recent) int { return cmp.Compare(a.Rows, b.Rows) }
	most := float32(slices.MaxFunc(t.Recent, byRows).Rows)
	// A few rows more or less should not look like a leap.
	least := min(float32(slices.MinFunc(t.Recent, byRows).Rows), 0.7*most)
	for _, write := range t.Recent {
		bar := grid.Bar{Height: (float32(write.Rows) - least) / max(most-least, 1), Tone: look.Muted}
		if write.Flagged {
			bar.Tone = look.Bad
		}
		cell.Bars = append(cell.Bars, bar)
	}
	return cell
}

func changes(t health.Table) string {
	part := func(sign string, rows int64) string {
		if rows == 0 {
			return ""
		}
		return sign + words.Number(rows)
	}
	return words.Join("  ", part("+", t.Added), part("−", t.Removed), part("~", t.Changed))
}

func (v *View) findingCell(l line) grid.Cell {
	t := l.table
	earlier := ""
	if n := len(t.Earlier); n > 0 {
		earlier = words.N(n, "%s earlier finding is still open", "%s earlier findings are still open")
	}
	switch {
	case l.finding != nil:
		cell := grid.Cell{Text: words.Phrase(l.finding.Message), Tone: toneOf(*l.finding)}
		if l.finding.SnapshotID != "" && l.finding.Time.Before(v.report.Since) {
			cell.Badge = words.Age(l.finding.Time)
		}
		return cell
	case t.Waiting && !v.stopped:
		return grid.Waiting
	case t.Status == health.OK:
		return grid.Cell{Text: words.Facts(words.T("as usual"), earlier), Tone: look.Muted}
	case t.Status == health.Learning:
		return grid.Cell{Text: words.Facts(words.T("learning"), words.Phrase(t.Reason), earlier), Tone: look.Muted, Italic: true}
	}
	return grid.Cell{Text: words.Facts(words.T("unchecked"), words.Phrase(t.Reason), earlier), Tone: look.Warn, Italic: true}
}

// detail says all that there is to say of a line.
func (l line) detail() string {
	t := l.table
	if t.Name == "" || t.Waiting {
		return ""
	}
	counts := words.T("%s added, %s removed and %s changed in this period.", words.Rows(t.Added), words.Number(t.Removed), words.Number(t.Changed))
	if t.Estimated {
		counts = words.Join(" ", counts, words.T("The server sent a sample, so these are estimates."))
	}
	var found []string
	for _, finding := range slices.Concat(t.Earlier, t.Closed) {
		found = append(found, describe(finding))
	}
	if l.finding != nil {
		found = []string{describe(*l.finding)}
	}
	const most = 3
	return words.Join("\n", words.Join("\n", lists.Last(found, most)...), words.Join(" ", counts, words.Sentences(t.Reason)))
}

func describe(finding health.Finding) string {
	state := words.Term(string(finding.Severity))
	if finding.State != health.Open {
		state = words.Term(string(finding.State))
	}
	return words.Facts(words.Time(finding.Time), state, words.Phrase(finding.Message))
}
