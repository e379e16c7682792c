package actions

import (
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"lookback/app/audit"
	"lookback/app/change"
	"lookback/engines/say"
	"lookback/gui/desk"
	"lookback/gui/grid"
	"lookback/gui/look"
	"lookback/gui/parts"
	"lookback/gui/words"
)

// listedDiscards bounds the writes that a plan's details list.
const listedDiscards = 5

// planView leads with one sentence and its numbers. What could be lost is in sight, and the rest a click away.
func planView(lead string, plan *change.Plan) *fyne.Container {
	view := parts.Column()
	if plan.Locked {
		view.Add(parts.Note(look.Bad, words.T("The project is locked. Unlock it in its settings first.")))
	}
	view.Add(parts.Strong(lead))
	if plan.RowsCounted {
		view.Add(container.NewGridWithColumns(4,
			figure(plan.RowsReturn, words.N(plan.RowsReturn, "%s row returns", "%s rows return")),
			figure(plan.RowsVanish, words.N(plan.RowsVanish, "%s row vanishes", "%s rows vanish")),
			figure(plan.RowsChange, words.N(plan.RowsChange, "%s row changes", "%s rows change")),
			figure(plan.RowsAfter, words.N(plan.RowsAfter, "%s row afterwards", "%s rows afterwards"))))
	}
	if len(plan.Conflicts) > 0 && plan.Conflicts[0].Column != "" {
		view.Add(conflictList(plan.Conflicts))
	}
	tone, wayBack := WayBack(plan)
	if tone == look.Warn {
		view.Add(parts.Note(look.Warn, words.Join("\n", words.Sentences(plan.Notes...), wayBack)))
	} else {
		view.Add(parts.Note(look.Warn, words.Sentences(plan.Notes...)))
		view.Add(parts.Hint(wayBack))
	}
	view.Add(parts.Details(parts.Paragraph(planDetail(plan))))
	return view
}

func planDetail(plan *change.Plan) string {
	return words.Join("\n", words.Sentences(plan.Summary...), discards(plan), words.Sentence(plan.WayBack))
}

// leadOf names times, where the plan's own sentences name ids.
func leadOf(table string, planned change.Change) string {
	plan := planned.Plan
	when := words.Moment(plan.Target.CreatedAt)
	var lead, later string
	if plan.DiscardedWrites > 0 {
		later = words.N(plan.DiscardedWrites, "This discards %s later write.", "This discards %s later writes.")
	}
	switch {
	case plan.Target.CreatedAt.IsZero():
		return words.Sentence(plan.Summary[0])
	case planned.Action == audit.ActionUndoWrite:
		if lead, later = words.T("The write of %s is taken back.", when), ""; plan.Discards[0].Partly {
			lead = words.T("Part of the write of %s is taken back.", when)
		}
		if plan.KeptWrites > 0 {
			later = words.N(plan.KeptWrites, "This keeps %s later write.", "This keeps %s later writes.")
		}
	case planned.Action == audit.ActionRestoreRows:
		if lead = words.T("The chosen rows go back to how they were at %s.", when); later != "" {
			later = words.N(plan.DiscardedWrites, "This discards what %s later write did to those rows.", "This discards what %s later writes did to those rows.")
		}
	default:
		lead = words.T("Table %s goes back to how it was at %s.", table, when)
	}
	return words.Join(" ", lead, later)
}

// WayBack says in short how a change can be undone.
func WayBack(plan *change.Plan) (look.Tone, string) {
	switch plan.Undo {
	case change.UndoIsPinned:
		return look.Muted, words.T("You can undo this: the table as it is now is kept as a safety snapshot.")
	case change.UndoMayExpire:
		if plan.UndoUntil.IsZero() {
			return look.Warn, words.T("This server cannot pin a safety snapshot, so Undo may stop working at its next cleanup.")
		}
		return look.Warn, words.T("This server cannot pin a safety snapshot, so Undo lasts only until %s.", say.When(plan.UndoUntil))
	}
	return look.Warn, words.Sentence(plan.WayBack)
}

func discards(plan *change.Plan) (text string) {
	shown := plan.Discards[:min(listedDiscards, len(plan.Discards))]
	if len(shown) == 0 {
		return ""
	}
	text = words.T("Writes taken out") + ":"
	for _, write := range shown {
		text += "\n    " + words.Facts(desk.Brief(write.Brief), words.Term(write.Operation), words.Phrase(write.Description))
	}
	if more := plan.DiscardedWrites - len(shown); more > 0 {
		text += "\n    " + words.T("and %s more", words.Number(more))
	}
	return text
}

// figure is a count, large, above the rest of its phrase.
func figure(n int64, phrase string) fyne.CanvasObject {
	number := parts.Title(words.Number(n))
	if n == 0 {
		number.Say(look.Muted, words.Number(n))
	}
	return parts.NewCard(look.Surface, parts.Pad(0, 4, parts.Tight(number, parts.Hint(words.Unit(n, phrase)).Clipped())))
}

func conflictList(conflicts []change.Conflict) fyne.CanvasObject {
	fields := []grid.Field[change.Conflict]{
		grid.TextField(words.T("Conflict"), func(c change.Conflict) string { return c.Row }),
		grid.TextField(words.T("Column"), func(c change.Conflict) string { return c.Column }),
	}
	for i, title := range []string{words.T("Before"), words.T("After the write"), words.T("Now")} {
		cell := func(c change.Conflict) grid.Cell { return grid.Value(c.Values[i]) }
		fields = append(fields, grid.Field[change.Conflict]{Column: grid.Column{Title: title}, Cell: cell})
	}
	list := grid.NewList(fields...)
	list.SetItems(conflicts)
	return desk.Boxed(list.Grid, min(len(conflicts), 4))
}

// outcomeOf says in numbers what a change did, and then whatever its plan had not said.
func outcomeOf(table string, plan *change.Plan, result change.Change) string {
	done := words.T("Changed %s, and verified the result.", table)
	if moved := desk.RowsMoved(plan.RowsReturn, plan.RowsVanish, plan.RowsChange); plan.RowsCounted && moved != "" {
		done = words.T("Changed %s, and verified the result: %s.", table, moved)
	}
	news := slices.DeleteFunc(slices.Clone(result.Notes), func(note say.Sentence) bool {
		return note.Equal(plan.WayBack) || slices.ContainsFunc(plan.Notes, note.Equal)
	})
	if tone, wayBack := WayBack(plan); tone == look.Warn && slices.ContainsFunc(result.Notes, plan.WayBack.Equal) {
		done = words.Join(" ", done, wayBack)
	}
	return words.Join("\n", done, words.Sentences(news...))
}
