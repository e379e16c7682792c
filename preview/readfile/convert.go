package readfile

import (
	"context"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"lookback/engines"
	"lookback/preview/duck"
)

// read is the second pass: it writes every value in its type's own spelling, and stages it.
func (s *survey) read(ctx context.Context, request Request, limit int64) (*File, error) {
	plans, planner, err := s.plan(request)
	if err != nil {
		return nil, err
	}
	emptyIsNull := s.options.Empty == "null" || s.options.Empty == "" && (s.allQuoted || s.emptyIsNull)
	if slices.ContainsFunc(plans, func(c plan) bool { return c.Type == textType && c.quotedEmpty > 0 }) {
		planner.guess("empty", map[bool]string{true: "null", false: "text"}[emptyIsNull], s.options.Empty != "")
	}
	if limit < 0 || limit > s.rows || slices.ContainsFunc(plans, func(c plan) bool { return c.wanted != "" }) {
		limit = s.rows
	}
	records, err := s.openBody(ctx, engines.Say("Reading %s", filepath.Base(s.in.path)))
	if err != nil {
		return nil, err
	}
	rows := &converted{body: records, emptyIsNull: emptyIsNull, left: -1, row: make([]engines.Cell, len(plans))}
	if limit < s.rows {
		rows.left = limit
	}
	for _, c := range plans {
		rows.columns = append(rows.columns, c.Column)
		rows.converters = append(rows.converters, converter{position: c.position, spell: c.speller(), text: c.Type == textType})
	}
	relation, count, err := s.work.Stage(ctx, rows)
	if s.in.unchanged() != nil || err == nil && count != limit {
		return nil, errChanged()
	}
	if err == nil {
		relation, err = planner.castWanted(ctx, relation, plans)
	}
	if err != nil {
		return nil, err
	}
	for i, column := range relation.Columns {
		planner.guesses = append(planner.guesses, Guess{Option: "type", Value: column.Type, Column: column.Name, Given: plans[i].given})
	}
	return &File{Relation: relation, Rows: s.rows, Guesses: planner.guesses, Notes: planner.notes, Habits: planner.habits}, nil
}

// speller writes a value as DuckDB does, if it is of the column's kind.
type speller func(text string, kind fieldKind) (string, bool)

func (c plan) speller() speller {
	as := engines.Column{Type: c.spelling}
	switch {
	case c.spelling == "":
		return nil
	case as.Numeric():
		return c.spellNumber(as.Kind() == engines.KindFloat, as.Kind() == engines.KindInteger && c.Type != textType)
	case as.Kind() == engines.KindBoolean:
		return func(text string, _ fieldKind) (string, bool) { return parseBoolean(text) }
	}
	return c.spellDate
}

func (c plan) spellNumber(float, integer bool) speller {
	return func(text string, kind fieldKind) (string, bool) {
		m := c.mark
		if kind == typedNumber {
			m = point
		}
		n, ok := parseNumber(text, m)
		switch {
		case !ok && float:
			return floatWord(text)
		case !ok || n.doubtful && c.Type == textType:
			return "", false
		case len(n.whole) == len(text) && allDigits(text):
			return text, true
		case integer:
			n.fraction, n.negative = "", n.negative && n.whole != ""
		case m == point && !n.styled && isDigit(text[0]) && !strings.ContainsAny(text, "eE"):
			return text, true
		}
		return n.String(), true
	}
}

func (c plan) spellDate(text string, _ fieldKind) (string, bool) {
	if c.spelling == "DATE" && len(text) == len(time.DateOnly) && text[4] == '-' && text[7] == '-' && isDigit(text[5]) {
		return text, true
	}
	d, ok := parseDate(text)
	if !ok {
		return "", false
	}
	moment, ok := d.moment(c.order)
	switch {
	case isZoned(c.spelling) || d.zoned:
		return moment.Format("2006-01-02 15:04:05.999999999-07"), ok
	case c.spelling == "DATE" && d.clock == 0:
		return moment.Format(time.DateOnly), ok
	}
	return moment.Format("2006-01-02 15:04:05.999999999"), ok
}

type converter struct {
	position int
	spell    speller
	text     bool
}

// converted is a file's rows as engines.Rows.
type converted struct {
	*body
	columns     []engines.Column
	converters  []converter
	emptyIsNull bool
	// left counts down to the end of a preview. It is negative for a whole file.
	left int64
	row  []engines.Cell
	err  error
}

func (r *converted) Columns() []engines.Column { return r.columns }
func (r *converted) Row() []engines.Cell       { return r.row }

func (r *converted) Err() error {
	if errors.Is(r.err, io.EOF) {
		return nil
	}
	return r.err
}

func (r *converted) Next() bool {
	if r.left == 0 || r.err != nil {
		return false
	}
	r.left--
	var row *record
	for row == nil || r.survey.repeatsHeader(row) {
		if row, r.err = r.next(); r.err != nil {
			return false
		}
	}
	for i, c := range r.converters {
		var f field
		if c.position < len(row.fields) {
			f = row.fields[c.position]
		}
		r.row[i] = r.convert(c, f)
	}
	return true
}

func (r *converted) convert(c converter, f field) engines.Cell {
	if f.text == "" && (f.kind == bare || r.emptyIsNull) || !c.text && f.blank() {
		return engines.Null
	}
	if c.spell != nil {
		if text, ok := c.spell(trim(f.text), f.kind); ok {
			return engines.Text(text)
		}
	}
	return engines.Text(f.text)
}

// castWanted gives columns the types that only DuckDB can read, where every value fits.
func (p *planner) castWanted(ctx context.Context, staged duck.Relation, plans []plan) (duck.Relation, error) {
	if !slices.ContainsFunc(plans, func(c plan) bool { return c.wanted != "" }) {
		return staged, nil
	}
	columns := slices.Clone(staged.Columns)
	values := make([]string, len(plans))
	for i, c := range plans {
		if values[i] = duck.Col(i); c.wanted == "" {
			continue
		}
		wanted := engines.Column{Name: c.Name, Type: c.wanted}
		text := duck.Col(i)
		if wanted.Kind() != engines.KindBinary {
			text = "nullif(" + text + ", '')"
		}
		value, fits := text, fitsType(text, wanted)
		if wanted.Kind() == engines.KindNested && c.nested > 0 {
			value = "TRY_CAST(TRY_CAST(" + text + " AS JSON) AS " + wanted.Type + ")"
			fits = duck.NormalJSON("CAST(to_json("+value+") AS VARCHAR)") + " = " + duck.NormalJSON(text)
		}
		misfits, err := p.survey.work.Cells(ctx,
			"SELECT "+text+" FROM ("+staged.SQL+") WHERE "+text+" IS NOT NULL AND NOT coalesce("+fits+", false) ORDER BY rid LIMIT 1")
		switch {
		case err != nil:
			return staged, err
		case len(misfits) == 0:
			columns[i], values[i] = wanted, duck.ToStored(wanted, value)+" AS "+duck.Col(i)
		case c.given:
			return staged, engines.Errorf(engines.BadInput, "column %q holds %q, which is not %s; correct it, or use --type %q",
				c.Name, excerpt(misfits[0][0].Text), c.wanted, c.Name+"="+Auto)
		default:
			p.note(engines.Say("Column %q was %s and is now text, because it holds %q.", c.Name, c.wanted, excerpt(misfits[0][0].Text)))
		}
	}
	return duck.Relation{Columns: columns, SQL: "SELECT rid, " + strings.Join(values, ", ") + " FROM (" + staged.SQL + ")"}, nil
}

// fitsType is a condition that a text becomes a value of a type with nothing lost.
func fitsType(text string, column engines.Column) string {
	value := "TRY_CAST(" + text + " AS " + column.Type + ")"
	switch column.Type {
	case "JSON":
		return "json_valid(" + text + ")"
	case "UUID", "BLOB", "INTERVAL":
		return value + " IS NOT NULL"
	case "TIME":
		return value + " IS NOT NULL AND regexp_full_match(" + text + `, '\d\d?:\d\d(:\d\d(\.\d{1,6})?)?')`
	}
	return "CAST(" + value + " AS VARCHAR) = " + text
}
