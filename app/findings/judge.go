package findings

import (
	"math"
	"slices"

	"lookback/app/lists"
)

const (
	// Lessons is how many normal writes it takes to know a table. Until then, only what is wrong on its face is found.
	Lessons = 7
	// Memory is how many of the latest normal writes show what is normal. Accepted ones count beyond that.
	Memory = 70
	// falseAlarms is the chance of one for each write that the tests together aim at, were values drawn independently.
	falseAlarms = 0.002
	// testsPerColumn is about how many tests look at each column.
	testsPerColumn = 10
)

// Judge sets the findings of a table's writes, which are in order of time, from the one at an index on.
// Earlier ones of a young table are judged again, since its later writes show its habits.
func Judge(writes []Write, from int) {
	for i, w := range writes {
		if w.Profile != nil && (i >= from || w.Learning && !w.Accepted && i+Window >= from) {
			newTrial(writes[:i], w, writes[i+1:]).judge()
		}
		w.Judged = true
	}
}

// trial is one write beside its table's past.
type trial struct {
	Write
	// earlier has every write before it, and past those that show what is normal.
	earlier, past []Write
	later         []Write
	// limit is how many standard deviations out a value must be. It grows with the number of columns.
	limit    float64
	calendar calendar
}

func newTrial(earlier []Write, w Write, later []Write) *trial {
	t := &trial{Write: w, earlier: earlier, later: later}
	for _, before := range slices.Backward(earlier) {
		if before.Profile != nil && before.Teaches() && (len(t.past) < Memory || before.Accepted) {
			t.past = append(t.past, before)
		}
	}
	slices.Reverse(t.past)
	t.limit = math.Sqrt(2 * math.Log(testsPerColumn*float64(max(1, len(w.Profile.Columns)))/falseAlarms))
	t.calendar = calendarOf(earlier, w)
	return t
}

// batches are the normal writes that had something to be compared with.
func (t *trial) batches() []Write {
	return lists.Where(t.past, func(w Write) bool { return !w.Profile.Opening })
}

func (t *trial) isLearning() bool { return len(t.batches()) < Lessons }

func (t *trial) judge() {
	t.Learning = t.isLearning()
	mended := t.mended()
	t.Mends = mended.mends
	t.Findings = nil
	if t.Repair {
		return
	}
	if t.Profile.Opening {
		t.Findings = causes(t.columnsChanged())
		return
	}
	suspects := slices.DeleteFunc(t.suspects(), func(s suspect) bool { return mended.explains(s) || t.isEarlyHabit(s) })
	t.Findings = causes(suspects)
}

func (t *trial) suspects() []suspect {
	suspects := slices.Concat(t.columnsChanged(), t.repeats(), t.volume(), t.swaps())
	for i := range t.Profile.Columns {
		column := &t.Profile.Columns[i]
		suspects = append(suspects, t.edits(column)...)
		suspects = append(suspects, t.gone(column)...)
		for _, g := range t.groups(column) {
			suspects = slices.Concat(suspects, g.traits(), g.cut(), g.sizes(), g.dates(), g.categories())
		}
	}
	return suspects
}

// isEarlyHabit is whether a table has done this ever since it began. A flagged write teaches nothing, so such a table
// would otherwise be flagged for good.
func (t *trial) isEarlyHabit(s suspect) bool {
	const repeats = 2
	if len(t.batches()) >= repeats || len(t.later) < repeats || s.Evidence.Repeats && t.Profile.KeySaved {
		return false
	}
	for _, next := range t.later[:repeats] {
		if next.Profile == nil || next.Profile.Opening || next.Repair {
			return false
		}
		again := *t
		again.Write, again.later = next, nil
		if !slices.ContainsFunc(again.suspects(), func(other suspect) bool { return other.Kind == s.Kind && other.Column() == s.Column() }) {
			return false
		}
	}
	return true
}

func (t *trial) columnsChanged() []suspect {
	p := t.Profile
	if p.Shape == p.ShapeBefore {
		return nil
	}
	return []suspect{{Finding: Finding{Kind: Columns, Severity: Unusual, Message: ColumnsChanged(), Damage: []Damage{{Shape: p.ShapeBefore}}}}}
}
