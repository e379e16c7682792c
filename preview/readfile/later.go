package readfile

import (
	"strings"

	"lookback/engines"
	"lookback/engines/errs"
	"lookback/engines/say"
	"lookback/preview/duck"
)

// keep reads a column as the table has it, or as the next wider type.
func (p *planner) keep(c *plan, old engines.Column) error {
	if !spelledByUs(old) {
		c.wanted = old.Type
		return nil
	}
	found := p.suspectLater(c, old)
	if found.doubt != noDoubt {
		p.noteNowText(c, old, found.value)
		p.keepAsWritten(c, found, flagValue(old))
		return p.checkAppendAsText(c, old)
	}
	misfit, err := p.read(c, old)
	switch {
	case err != nil:
		return err
	case misfit.count > 0:
		p.noteNowText(c, old, misfit.first)
		p.keepSpelling(c, old.Type)
		if old.Numeric() && !c.numbers[c.mark].plain(c.mark) || isMoment(old) && c.notISO.count > 0 {
			p.note(say.Text("The numbers or dates in column %q go on being written as the table has them, so that they do not show as changed. For the file's own spelling, use --type %q.",
				c.Name, c.Name+"=text"))
		}
		if old.Type == "DATE" || old.Type == "TIMESTAMP" {
			p.noteNumberedDates(c)
		}
		return p.checkAppendAsText(c, old)
	case old.Numeric():
		c.Type = c.numbers[c.mark].widen(old)
		// Rows that are replaced need not fit the new type.
		if c.Type == textType && !p.request.Append && c.floatWords == 0 {
			c.Type = c.numbers[c.mark].numberType()
		}
		p.remarkOnNumbers(c, old)
	case old.Kind() == engines.KindBoolean:
		c.Type = old.Type
	default:
		c.Type = c.widenDates(old.Type)
		if isZoned(c.Type) && (c.zoned < c.values || !isZoned(old.Type)) {
			p.note(say.Text("Column %q has times with and without a zone. Those without were taken to be in UTC.", c.Name))
		}
	}
	c.spelling = c.Type
	if c.Type != old.Type && !p.request.OnlyCompared {
		p.note(say.Text("Column %q was widened from %s to %s, to hold the new values.", c.Name, old.Type, c.Type))
	}
	if c.Type == textType {
		p.keepSpelling(c, old.Type)
	}
	return nil
}

// suspectLater looks for codes that the table's type would change. It takes more to unseat a type than to withhold one.
func (p *planner) suspectLater(c *plan, old engines.Column) suspicion {
	switch {
	case isMoment(old):
		return c.suspectDates()
	case !old.Numeric():
		return suspicion{}
	case c.mostNumbers()+c.floatWords < c.values:
		return p.suspectAmongText(c, old)
	case old.Kind() == engines.KindFloat:
		// No file's text is guessed to be a float, so someone meant it.
		return suspicion{}
	}
	found := p.suspect(c, old)
	numbers, m := p.likelySpellings(c)
	if found.doubt < sureCodes || numbers.writtenAs(old, m) {
		return suspicion{}
	}
	return found
}

func (p *planner) noteNowText(c *plan, old engines.Column, because example) {
	p.note(say.Text("Column %q was %s and is now text, because line %d holds %q.", c.Name, old.Type, because.line, because.text))
}

// flagValue is what --type calls the column's kind.
func flagValue(column engines.Column) string {
	if column.Numeric() {
		return "number"
	}
	return "date"
}

// respell reads a column that became text in an earlier load.
func (p *planner) respell(c *plan, former engines.Column) error {
	var found suspicion
	if former.Numeric() {
		found = p.suspectAmongText(c, former)
	} else if isMoment(former) {
		found = c.suspectDates()
	}
	if found.doubt >= likelyCodes {
		p.keepAsWritten(c, found, flagValue(former))
		return nil
	}
	_, err := p.read(c, former)
	p.keepSpelling(c, former.Type)
	return err
}

// keepSpelling has a column of text write the amount 1,5 as 1.5, as the table did, now and in later loads.
func (p *planner) keepSpelling(c *plan, former string) {
	c.spelling = former
	p.habits.Widened[c.Name] = former
}

// checkAppendAsText refuses to turn the table's numbers into codes that none of its files held.
func (p *planner) checkAppendAsText(c *plan, old engines.Column) error {
	mayBeLists, respelled := p.request.Habits.Respelled[c.Name]
	// The first release kept no such list. That it saw groups or decimals, and that this file has lists, must do.
	if !p.request.Habits.AsShown && p.request.Habits.Decimal != "" && old.Kind() == engines.KindInteger {
		respelled = respelled || strings.ContainsAny(c.separated.first.text+c.numbers[comma].long.first.text, ".,")
	}
	if !p.request.Append || !old.Numeric() || !respelled || c.doubt == noDoubt && !mayBeLists {
		return nil
	}
	return errs.New(errs.ColumnsChanged,
		"column %q would become text, but the table holds it as numbers and no longer knows how they were written; load all the rows as the table's new content, or accept the numbers as they are with --type %q",
		c.Name, c.Name+"=text")
}

// rememberRespelling notes a numeric column whose values, as stored, are not written as its files wrote them.
func (p *planner) rememberRespelling(c *plan, old engines.Column) {
	if !c.Numeric() {
		return
	}
	numbers := &c.numbers[c.mark]
	if !numbers.writtenAs(c.Column, c.mark) {
		p.habits.Respelled[c.Name] = numbers.mayBeLists() && !p.areAmounts(c)
	}
	if !p.request.Append || !old.Numeric() {
		return
	}
	_, decimals, _ := duck.DecimalShape(c.Column)
	_, oldDecimals, _ := duck.DecimalShape(old)
	mayBeLists, respelled := p.request.Habits.Respelled[c.Name]
	if respelled || decimals != oldDecimals {
		p.habits.Respelled[c.Name] = p.habits.Respelled[c.Name] || mayBeLists
	}
}
