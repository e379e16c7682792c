package readfile

import (
	"cmp"
	"regexp"
	"slices"

	"lookback/engines"
)

// plan is how one column is read.
type plan struct {
	surveyed
	engines.Column
	// spelling is the type in whose way values are written. In a column of text, those that are not of it stay as they are.
	spelling string
	mark     mark
	order    order
	// wanted is a type that only DuckDB can check. The column is staged as text first.
	wanted string
	given  bool
}

// planner decides the type of each column from the survey, the options and the table.
type planner struct {
	report
	survey  *survey
	request Request
	habits  Habits
	// shownMarks and shownOrders are the readings that some column of the file leaves no doubt about.
	shownMarks, shownOrders []string
}

func (s *survey) plan(request Request) ([]plan, *planner, error) {
	p := &planner{survey: s, request: request, report: report{guesses: slices.Clone(s.guesses), notes: slices.Clone(s.notes)}}
	p.gatherEvidence()
	columns := make([]engines.Column, len(s.columns))
	for i, column := range s.columns {
		columns[i].Name = column.name
	}
	given := make([]string, len(columns))
	for name, typ := range s.options.Types {
		at, err := engines.FindColumn(columns, name)
		if err != nil && request.Options.Types[name] != "" {
			return nil, nil, engines.Errorf(engines.BadInput, "--type: %w", err)
		}
		if err == nil {
			given[at] = typ
		}
	}
	plans := make([]plan, len(columns))
	var padded []string
	for i, pair := range engines.MatchColumns(request.Existing, columns)[:len(columns)] {
		c := &plans[i]
		c.surveyed, c.Column, c.given = s.columns[i], columns[i], given[i] != ""
		old := engines.Column{}
		if pair.Before >= 0 {
			old = request.Existing[pair.Before]
			c.Name = old.Name
		}
		if err := p.choose(c, old, given[i]); err != nil {
			return nil, nil, err
		}
		if c.accounting.count > 0 && (engines.Column{Type: c.spelling}).Numeric() {
			p.note(engines.Say("In column %q, values such as %s were read as negative numbers.", c.Name, c.accounting.first.text))
		}
		if c.decomposed.count > 0 {
			p.note(engines.Say("Column %q writes accents apart from their letters (line %d), as macOS may. Such text was kept, and differs from the usual spelling that looks the same.",
				c.Name, c.decomposed.first.line))
		}
		if c.Type == textType && c.padded > 0 {
			padded = append(padded, c.Name)
		}
	}
	if len(padded) > 0 {
		p.note(engines.Say("Some text starts or ends with spaces, which were kept: see %s.", engines.QuoteList(padded, 5)))
	}
	return plans, p, nil
}

func (p *planner) choose(c *plan, old engines.Column, given string) error {
	c.Type = textType
	open := slices.Contains(p.request.Habits.Open, c.Name)
	switch {
	case given != "":
		return p.force(c, engines.Column{Type: given})
	case old.Type == "" || old.Type == textType && slices.Contains(p.request.Habits.Blank, c.Name):
		if p.infer(c); c.values+c.quotedEmpty+c.spaces == 0 {
			p.habits.Blank = append(p.habits.Blank, c.Name)
		}
	case old.Type != textType:
		// A revert may bring the text back.
		if former := p.request.Habits.Widened[c.Name]; former != "" {
			p.keepSpelling(c, former)
			c.spelling = ""
		}
		return p.keep(c, old)
	case p.request.Habits.Widened[c.Name] != "":
		return p.respell(c, engines.Column{Type: p.request.Habits.Widened[c.Name]})
	case open && !p.request.Append && p.answered(c):
		if p.infer(c); c.Type != textType {
			p.note(engines.Say("Column %q was text for want of an answer, and is now %s. Its values differ from the earlier text this once.", c.Name, c.Type))
		}
	case open:
		p.habits.Open = append(p.habits.Open, c.Name)
	}
	return nil
}

func (p *planner) answered(c *plan) bool {
	return c.kind() == engines.KindDecimal && p.survey.options.Decimal != "" || c.kind() == engines.KindDate && p.survey.options.DateFormat != ""
}

// infer types a new column.
func (p *planner) infer(c *plan) {
	switch c.kind() {
	case engines.KindDecimal:
		if p.mayBeCodes(c) {
			p.noteDoubtful(c)
			return
		}
		if q := p.chooseMark(c, engines.Column{}); q != nil {
			p.leaveOpen(c, q)
		} else if c.Type = c.numbers[c.mark].numberType(); c.Type == textType {
			p.note(engines.Say("Column %q was kept as text, because its numbers need more than %d digits.", c.Name, maxDigits))
		} else if dateName.MatchString(c.Name) {
			p.noteNumberedDates(c)
		}
	case engines.KindDate:
		if q := p.chooseOrder(c); q != nil {
			p.leaveOpen(c, q)
		} else if c.Type = c.dateType(); c.Type == textType {
			p.note(engines.Say("Column %q was kept as text, because no one type holds all its times: only some have a zone, or they are too precise.", c.Name))
		}
	case engines.KindBoolean:
		c.Type = "BOOLEAN"
	case engines.KindJSON:
		c.Type = "JSON"
	default:
		if misfit := c.nearestMisfit(); misfit.count*2 <= c.values && misfit.count > 0 {
			p.note(engines.Say("Column %q was kept as text, because line %d holds %q.", c.Name, misfit.first.line, misfit.first.text))
		}
	}
	if c.Type != textType && c.Type != "JSON" {
		c.spelling = c.Type
	}
}

var dateName = regexp.MustCompile(`(?i)(^|[ _])(date|data|dt|day|dia|since|desde|until|até)([ _]|$)|[ _](at|em)$`)

// noteNumberedDates points at what may be 20260131, or a spreadsheet's count of days.
func (p *planner) noteNumberedDates(c *plan) {
	if digits := c.numbers[c.mark].wholeDigits(); c.kind() == engines.KindDecimal && (digits == 5 || digits == 8) {
		p.note(engines.Say("Column %q holds numbers. If they are dates, as 20260131 or as a spreadsheet's serial numbers, use --type %q.", c.Name, c.Name+"=date"))
	}
}

// mayBeCodes is whether nothing but their digits says that a new column's values are numbers.
func (p *planner) mayBeCodes(c *plan) bool {
	if c.doubtful == c.values && p.survey.in.format == formatJSON {
		return true
	}
	whole := c.numbers[point].scale+c.numbers[comma].scale == 0
	return whole && p.survey.options.Decimal == "" && (c.doubtful > 0 || c.accounting.count == c.values)
}

func (p *planner) noteDoubtful(c *plan) {
	if p.survey.in.format != formatJSON {
		p.note(engines.Say("Column %q was kept as text, because its values may be codes or phone numbers. If they are numbers, use --type %q.", c.Name, c.Name+"=number"))
	}
}

// nearestMisfit is the values that keep the column from the type that suits most of it.
func (p *profile) nearestMisfit() tally {
	return slices.MinFunc([]tally{
		p.numbers[point].misfit, p.numbers[comma].misfit, p.dates[dayFirst].misfit, p.dates[monthFirst].misfit, p.notBoolean,
	}, func(a, b tally) int { return cmp.Compare(a.count, b.count) })
}

// read settles how the column is read as a type, and gives the values that are not of its kind.
func (p *planner) read(c *plan, as engines.Column) (misfit tally, err error) {
	var q *question
	switch {
	case as.Numeric():
		q = p.chooseMark(c, as)
		if misfit = c.numbers[c.mark].misfit; as.Kind() == engines.KindFloat {
			misfit.count -= c.floatWords
		}
	case isMoment(as):
		q = p.chooseOrder(c)
		misfit = c.dates[c.order].misfit
	default:
		misfit = c.notBoolean
	}
	if q != nil {
		return misfit, q.refusal(c)
	}
	return misfit, nil
}

func spelledByUs(column engines.Column) bool {
	return column.Numeric() || isMoment(column) || column.Kind() == engines.KindBoolean
}

// keep reads a column as the table has it, or as the next wider type.
func (p *planner) keep(c *plan, old engines.Column) error {
	if !spelledByUs(old) {
		c.wanted = old.Type
		return nil
	}
	misfit, err := p.read(c, old)
	switch {
	case err != nil:
		return err
	case misfit.count > 0:
		p.note(engines.Say("Column %q was %s and is now text, because line %d holds %q.", c.Name, old.Type, misfit.first.line, misfit.first.text))
		p.keepSpelling(c, old.Type)
		if old.Type == "DATE" || old.Type == "TIMESTAMP" {
			p.noteNumberedDates(c)
		}
		return nil
	case old.Numeric():
		// Rows that are replaced need not fit the new type.
		if c.Type = c.numbers[c.mark].widen(old); c.Type == textType && !p.request.Append && c.floatWords == 0 {
			c.Type = c.numbers[c.mark].numberType()
		}
	case old.Kind() == engines.KindBoolean:
		c.Type = old.Type
	default:
		c.Type = c.widenDates(old.Type)
		if isZoned(c.Type) && (c.zoned < c.values || !isZoned(old.Type)) {
			p.note(engines.Say("Column %q has times with and without a zone. Those without were taken to be in UTC.", c.Name))
		}
	}
	if c.spelling = c.Type; c.Type != old.Type {
		p.note(engines.Say("Column %q was widened from %s to %s, to hold the new values.", c.Name, old.Type, c.Type))
	}
	if c.Type == textType {
		p.keepSpelling(c, old.Type)
	}
	return nil
}

// respell reads a column that became text in an earlier load.
func (p *planner) respell(c *plan, former engines.Column) error {
	_, err := p.read(c, former)
	p.keepSpelling(c, former.Type)
	return err
}

// keepSpelling has a column of text write 1,5 as 1.5, as the table did, now and in later loads.
func (p *planner) keepSpelling(c *plan, former string) {
	if p.habits.Widened == nil {
		p.habits.Widened = map[string]string{}
	}
	c.spelling, p.habits.Widened[c.Name] = former, former
}

// force reads a column as the type that was asked for.
func (p *planner) force(c *plan, as engines.Column) error {
	if !spelledByUs(as) || (as.Type == "DATE" || as.Type == "TIMESTAMP") && c.kind() == engines.KindDecimal {
		if as.Type != textType {
			c.wanted = as.Type
		}
		return nil
	}
	misfit, err := p.read(c, as)
	if err != nil {
		return err
	}
	if misfit.count > 0 {
		return errNotOfType(c.Name, as.Type, misfit.first)
	}
	numbers := &c.numbers[c.mark]
	if as.Type == anyNumber {
		as.Type = numbers.numberType()
	}
	// Whoever asks for a float accepts its rounding.
	if as.Type == textType || as.Numeric() && as.Kind() != engines.KindFloat && !numbers.fits(as) || !as.Numeric() && !c.fitsDates(as.Type) {
		return engines.Errorf(engines.BadInput, "column %q has values that %s would round or cut; give it a wider type, or use --type %q", c.Name, as.Type, c.Name+"="+Auto)
	}
	c.Type, c.spelling = as.Type, as.Type
	return nil
}

func errNotOfType(column, typ string, value example) error {
	return engines.Errorf(engines.BadInput, "line %d holds %q in column %q, which is not %s; correct it, or use --type %q",
		value.line, value.text, column, typ, column+"="+Auto)
}
