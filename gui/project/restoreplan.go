package project

import (
	"cmp"
	"slices"

	"lookback/app/audit"
	"lookback/app/change"
	"lookback/engines/say"
	"lookback/gui/actions"
	"lookback/gui/desk"
	"lookback/gui/grid"
	"lookback/gui/look"
	"lookback/gui/words"
)

func restoredOutcomes(result change.RestoredProject) (tables []outcome) {
	for _, t := range result.Tables {
		row := outcomeOf(t.Outcome, result.DryRun)
		row.more = words.Join(" ", row.gist, words.Sentences(t.Notes...))
		switch {
		case t.NoOp:
			row.status, row.gist = desk.Status(string(audit.OutcomeNoOp)), ""
		case t.Changes() && result.DryRun && t.Plan != nil:
			row.status = grid.Toned(look.Accent, words.T("will be reverted"))
			row.gist = words.Facts(goalOf(t.Plan), countsOf(t.Plan))
			row.more = words.Sentences(slices.Concat(t.Plan.Summary, t.Plan.Notes, []say.Sentence{t.Plan.WayBack})...)
			if len(t.Plan.Notes) > 0 {
				row.status.Icon = look.Warn.Icon()
			}
		}
		tables = append(tables, row)
	}
	return tables
}

func goalOf(plan *change.Plan) string {
	if plan.Target.CreatedAt.IsZero() {
		return words.T("emptied")
	}
	return words.T("to %s", words.Time(plan.Target.CreatedAt))
}

func countsOf(plan *change.Plan) string {
	if !plan.RowsCounted {
		return words.T("the rows were not counted")
	}
	return words.Join(", ",
		words.Unless(plan.RowsReturn == 0, words.N(plan.RowsReturn, "%s row returns", "%s rows return")),
		words.Unless(plan.RowsVanish == 0, words.N(plan.RowsVanish, "%s row vanishes", "%s rows vanish")),
		words.Unless(plan.RowsChange == 0, words.N(plan.RowsChange, "%s row changes", "%s rows change")))
}

func plansOf(result change.RestoredProject) (plans []*change.Plan) {
	for _, t := range result.Tables {
		if t.Changes() && t.Plan != nil {
			plans = append(plans, t.Plan)
		}
	}
	return plans
}

// totalsOf adds up the tables' plans.
func totalsOf(result change.RestoredProject) string {
	total := change.Plan{RowsCounted: true}
	for _, plan := range plansOf(result) {
		total.RowsCounted = total.RowsCounted && plan.RowsCounted
		total.RowsReturn += plan.RowsReturn
		total.RowsVanish += plan.RowsVanish
		total.RowsChange += plan.RowsChange
		total.DiscardedWrites += plan.DiscardedWrites
	}
	discarded := words.N(total.DiscardedWrites, "%s later write is discarded", "%s later writes are discarded")
	return words.Facts(countsOf(&total), words.Unless(total.DiscardedWrites == 0, discarded))
}

// warningsOf says once what the tables' plans repeat, and counts the tables that have something else to say.
func warningsOf(result change.RestoredProject) string {
	var noted int
	plans := plansOf(result)
	for _, plan := range plans {
		if len(plan.Notes) > 0 {
			noted++
		}
	}
	var wayBack string
	if len(plans) > 0 {
		weakest := slices.MinFunc(plans, func(a, b *change.Plan) int {
			return cmp.Or(cmp.Compare(a.Undo, b.Undo), a.UndoUntil.Compare(b.UndoUntil))
		})
		_, wayBack = actions.WayBack(weakest)
		wayBack = words.Unless(weakest.Undo == change.UndoIsPinned, wayBack)
	}
	return words.Join("\n",
		words.Unless(noted == 0, words.N(noted, "%s table has a warning. Select it to read that.", "%s tables have warnings. Select each to read them.")),
		words.Unless(result.AllOrNothing != change.TakeBack, words.T("The tables change in turn. If one fails, the others are taken back.")),
		wayBack)
}
