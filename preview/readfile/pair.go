package readfile

import (
	"cmp"
	"context"
	"slices"

	"lookback/engines"
	"lookback/engines/errs"
	"lookback/engines/say"
	"lookback/preview/duck"
)

// forecast is how a file would be read.
type forecast struct {
	columns []engines.Column
	traits  []trait
	habits  Habits
}

// trait is what one file's column tells the other file of a pair.
type trait struct {
	doubt  doubt
	remark say.Sentence
	// declared is a type that the file's format gives to some of the values.
	declared string
	// counted is the spellings of a column of numbers that could yet be sections or versions.
	counted *spellings
}

// pair is two files on the way to being read alike.
type pair struct {
	sources  [2]source
	requests [2]Request
	// alone is how each is read with no regard to the other's types.
	alone [2]forecast
	// remarks are notes on choices that the final reading takes as settled.
	remarks [2][]say.Sentence
}

// ReadPair reads two files that are to be compared, perhaps by a key. Each column is read alike in both, and what one
// file shows of its decimal mark, its dates or its codes settles the other. The relations may leave out rows that both have.
func ReadPair(ctx context.Context, work *duck.Work, paths [2]string, options Options, key ...string) ([2]*File, error) {
	return readPair(ctx, work, paths, options, key, false)
}

// ReadWholePair is ReadPair with every row in the relations.
func ReadWholePair(ctx context.Context, work *duck.Work, paths [2]string, options Options, key ...string) ([2]*File, error) {
	return readPair(ctx, work, paths, options, key, true)
}

func readPair(ctx context.Context, work *duck.Work, paths [2]string, options Options, key []string, whole bool) (files [2]*File, err error) {
	var p pair
	for i, path := range paths {
		// A type may be for a column that only the other file has.
		p.requests[i] = Request{Path: path, Remembered: options, Key: key}
		if p.sources[i], err = examine(ctx, work, p.requests[i]); err != nil {
			return files, inFile(path, err)
		}
		if p.alone[i], err = p.foresee(i, nil); err != nil {
			return files, err
		}
	}
	for name := range options.Types {
		if _, err := engines.FindColumn(p.alone[0].columns, name); err != nil {
			if _, err := engines.FindColumn(p.alone[1].columns, name); err != nil {
				return files, errs.New(errs.BadInput, "--type: %w", err)
			}
		}
	}
	for _, step := range []func() error{p.shareHabits, p.shareCodes, p.shareTypes, p.shareSpellings} {
		if err := step(); err != nil {
			return files, err
		}
	}
	if !whole {
		files, err = readWithoutCommonRows(ctx, p.sources, p.requests)
	}
	if err != nil {
		return files, err
	}
	for i, path := range paths {
		if files[i] == nil {
			if files[i], err = p.sources[i].read(ctx, p.requests[i], -1); err != nil {
				return files, inFile(path, err)
			}
		}
		for _, remark := range p.remarks[i] {
			if !slices.ContainsFunc(files[i].Notes, remark.Equal) {
				files[i].Notes = append(files[i].Notes, remark)
			}
		}
	}
	return files, nil
}

// foresee tries one file with more columns than those that are settled.
func (p *pair) foresee(side int, tried []engines.Column) (forecast, error) {
	request := p.requests[side]
	request.Existing = slices.Concat(request.Existing, tried)
	ahead, err := p.sources[side].foresee(request)
	return ahead, inFile(request.Path, err)
}

// shared lists the positions of the columns that both files have, less those whose type is settled.
func (p *pair) shared() [][2]int {
	settled := map[string]bool{}
	for _, column := range p.requests[0].Existing {
		settled[column.Name] = true
	}
	var positions [][2]int
	for _, match := range engines.MatchColumns(p.alone[0].columns, p.alone[1].columns) {
		if match.Before >= 0 && match.After >= 0 && !settled[p.alone[0].columns[match.Before].Name] {
			positions = append(positions, [2]int{match.Before, match.After})
		}
	}
	return positions
}

// settleAsText has a column read as text in both files.
func (p *pair) settleAsText(at [2]int) {
	for side := range at {
		column := engines.Column{Name: p.alone[side].columns[at[side]].Name, Type: textType}
		p.requests[side].Existing = append(p.requests[side].Existing, column)
	}
}

func (p *pair) shareHabits() (err error) {
	for side := range p.requests {
		own, other := p.alone[side].habits, p.alone[1-side].habits
		habits := Habits{
			Decimal: cmp.Or(own.Decimal, other.Decimal), DateFormat: cmp.Or(own.DateFormat, other.DateFormat),
			Widened: map[string]string{}, Clocks: map[string]Clock{}, Units: map[string]string{}, AsShown: true,
		}
		for _, at := range p.shared() {
			name, otherName := p.alone[side].columns[at[side]].Name, p.alone[1-side].columns[at[1-side]].Name
			habits.Units[name] = other.Units[otherName]
			if other.Clocks[otherName].Sure {
				habits.Clocks[name] = other.Clocks[otherName]
			}
		}
		p.requests[side].Habits = habits
	}
	for side := range p.alone {
		if p.alone[side], err = p.foresee(side, nil); err != nil {
			return err
		}
	}
	return nil
}

// shareCodes keeps a column as it is written in both files if it is codes in either, alone or beside the other's type.
func (p *pair) shareCodes() error {
	var beside [2]forecast
	for side := range beside {
		var err error
		if beside[side], err = p.foresee(side, p.typesFrom(p.alone[1-side].columns, side)); err != nil {
			// The question may be about a column of codes. If not, it comes up again.
			beside[side] = p.alone[side]
		}
	}
	for _, at := range p.shared() {
		found := [2]trait{p.judge(0, at, beside[0]), p.judge(1, at, beside[1])}
		codes := max(found[0].doubt, found[1].doubt) >= likelyCodes
		if codes {
			p.settleAsText(at)
		}
		for side, t := range found {
			if !t.remark.IsZero() && codes == (t.doubt >= likelyCodes) {
				p.remarks[side] = append(p.remarks[side], t.remark)
			}
		}
	}
	return nil
}

// judge says whether one file's column is codes, given the other file and how it reads beside that one's types.
func (p *pair) judge(side int, at [2]int, beside forecast) trait {
	own, other := p.alone[side].traits[at[side]], p.alone[1-side].traits[at[1-side]]
	declaredNumbers := engines.Column{Type: other.declared}.Numeric()
	switch {
	case own.doubt == sureCodes, own.doubt == likelyCodes && !declaredNumbers:
		return own
	case own.counted != nil && other.counted != nil && other.counted.repeatsTenthOf(own.counted):
		return trait{doubt: sureCodes, remark: remarkOnCodes(p.alone[side].columns[at[side]].Name, own.counted.tenth.first, "number")}
	}
	return beside.traits[at[side]]
}

// shareTypes has the later file widen the earlier one's types as it needs to, and then both read in those.
func (p *pair) shareTypes() error {
	later := p.typesFrom(p.alone[0].columns, 1)
	widened, err := p.foresee(1, later)
	if err != nil {
		return err
	}
	earlier := p.typesFrom(widened.columns, 0)
	for _, match := range engines.MatchColumns(widened.columns, later)[:len(later)] {
		if typ := widened.columns[match.Before].Type; typ != textType {
			later[match.After].Type = typ
		}
	}
	p.requests[0].Existing = append(p.requests[0].Existing, earlier...)
	p.requests[1].Existing = append(p.requests[1].Existing, later...)
	return nil
}

// shareSpellings has a CSV file write its numbers or dates as a workbook does, in a column that is text in both.
func (p *pair) shareSpellings() error {
	for _, at := range p.shared() {
		declared := [2]string{p.alone[0].traits[at[0]].declared, p.alone[1].traits[at[1]].declared}
		former := cmp.Or(declared[0], declared[1])
		bothText := p.alone[0].columns[at[0]].Type == textType && p.alone[1].columns[at[1]].Type == textType
		if !bothText || former == textType || (declared[0] == "") == (declared[1] == "") {
			continue
		}
		p.settleAsText(at)
		for side := range at {
			p.requests[side].Habits.Widened[p.alone[side].columns[at[side]].Name] = former
		}
	}
	for side := range p.requests {
		// Where that raises a question, such as of 03/04/2025, the text stays as it is written.
		if _, err := p.foresee(side, nil); err != nil {
			clear(p.requests[0].Habits.Widened)
			clear(p.requests[1].Habits.Widened)
		}
	}
	return nil
}

// typesFrom lists the columns of one side that can be read as the type which they have on the other. A column of text
// then spells its values of that type as there, so that only the others differ.
func (p *pair) typesFrom(there []engines.Column, side int) []engines.Column {
	var typed []engines.Column
	for _, at := range p.shared() {
		own, other := p.alone[side].columns[at[side]], there[at[1-side]]
		sameFamily := own.Numeric() && other.Numeric() || isMoment(own) && isMoment(other) || own.Kind() == engines.KindNested && other.Kind() == engines.KindNested
		if own.Type == textType && other.Type != textType || sameFamily {
			own.Type = other.Type
			typed = append(typed, own)
		}
	}
	return typed
}

func isMoment(column engines.Column) bool {
	return column.Kind() == engines.KindDate || column.Kind() == engines.KindTimestamp
}

func (s *survey) foresee(request Request) (forecast, error) {
	plans, planner, err := s.plan(request)
	if err != nil {
		return forecast{}, err
	}
	ahead := forecast{habits: planner.habits}
	for _, c := range plans {
		found := trait{doubt: c.doubt, remark: c.remark}
		numbers := &c.numbers[point]
		if c.Numeric() && !c.given && c.mark == point && !numbers.cents && !planner.areAmounts(&c) {
			found.counted = &numbers.spellings
		}
		switch {
		case c.dateCells > c.typedNumbers:
			found.declared = "DATE"
		case c.typedNumbers > 0:
			found.declared = anyNumber
		}
		ahead.columns = append(ahead.columns, engines.Column{Name: c.Name, Type: cmp.Or(c.wanted, c.Type)})
		ahead.traits = append(ahead.traits, found)
	}
	return ahead, nil
}
