package readfile

import (
	"context"
	"errors"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"lookback/engines"
	"lookback/preview/duck"
)

// survey is the first pass over a file of text: its layout, and a profile of every column.
type survey struct {
	report
	work    *duck.Work
	in      *input
	options Options

	// open gives the records from the header on.
	open       func(ctx context.Context, step string) (cursor, error)
	headerLine int64
	names      []string
	// fixedWidth says that every record must have the header's fields.
	fixedWidth bool
	// pointIsUsual says that 1.234 is a decimal in this kind of file, unless something speaks against it.
	pointIsUsual bool
	// allQuoted says that the file quotes every field, and so has no other way to write NULL than "".
	allQuoted bool
	// emptyIsNull says that the format has no real empty text.
	emptyIsNull bool

	profiles []*profile
	columns  []surveyed
	rows     int64
	// keepRepeats says that rows which repeat the header are data.
	keepRepeats, toldOfSeparators bool
}

type surveyed struct {
	name     string
	position int
	*profile
}

func (s *survey) run(ctx context.Context) error {
	rows, err := s.openBody(ctx, engines.Say("Checking %s", filepath.Base(s.in.path)))
	if err != nil {
		return err
	}
	defer rows.Close()
	var repeats tally
	var lastLine int64
	var lastLabel string
	for {
		row, err := rows.next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return err
		}
		if s.repeatsHeader(row) {
			repeats.add(row.line, "")
			continue
		}
		s.rows++
		s.widen(len(row.fields))
		lastLine, lastLabel = row.line, ""
		for i, f := range row.fields {
			s.profiles[i].add(f, row.line)
			s.allQuoted = s.allQuoted && f.kind == quoted
			if lastLabel == "" {
				lastLabel = f.text
			}
		}
	}
	s.widen(len(s.names))
	if s.nameColumns(); len(s.columns) == 0 {
		return errEmpty()
	}
	if rows.blank.count > 0 {
		s.note(engines.Say("Skipped %s, the first at line %d.", engines.Plural(rows.blank.count, "%s blank row", "%s blank rows"), rows.blank.first.line))
	}
	s.settleRepeats(repeats)
	if s.rows > 1 && totalLabel.MatchString(lastLabel) {
		s.note(engines.Say("The last row (line %d, %q) looks like a total. It was read as data.", lastLine, excerpt(lastLabel)))
	}
	return nil
}

var totalLabel = regexp.MustCompile(`(?i)^\s*(grand |sub)?(totals?|totais|sum|soma)( geral)?\s*:?\s*$`)

func (s *survey) widen(width int) {
	for len(s.profiles) < width {
		s.profiles = append(s.profiles, &profile{})
	}
}

// repeatsHeader finds the seams of files that were joined end to end.
func (s *survey) repeatsHeader(row *record) bool {
	if s.headerLine == 0 || s.keepRepeats || len(row.fields) < len(s.names) {
		return false
	}
	for i, f := range row.fields {
		if text := trim(f.text); i < len(s.names) && strings.TrimPrefix(text, byteOrderMark) != s.names[i] || i >= len(s.names) && text != "" {
			return false
		}
	}
	return true
}

// settleRepeats leaves out repeated headers only where they cannot be data.
func (s *survey) settleRepeats(repeats tally) {
	if repeats.count == 0 {
		return
	}
	count := engines.RowCount(repeats.count)
	if slices.ContainsFunc(s.columns, func(c surveyed) bool { return c.kind() != engines.KindText }) {
		s.note(engines.Say("The header is repeated in %s, the first at line %d. The repeats were skipped.", count, repeats.first.line))
		return
	}
	s.keepRepeats = true
	s.rows += repeats.count
	for _, column := range s.columns {
		for range repeats.count {
			column.add(field{text: column.name}, repeats.first.line)
		}
	}
	s.note(engines.Say("The header is repeated in %s, the first at line %d. Every column is text, so the repeats were read as data.", count, repeats.first.line))
}

// body yields the rows under the header that are not blank, and refuses ragged ones.
type body struct {
	cursor
	survey *survey
	// named is how many fields a row needs to reach the last column that has a name.
	named        int
	quotedHeader bool
	blank        tally
}

func (s *survey) openBody(ctx context.Context, step string) (*body, error) {
	records, err := s.open(ctx, step)
	if err != nil {
		return nil, err
	}
	b := &body{cursor: records, survey: s, named: len(s.names)}
	for b.named > 0 && s.names[b.named-1] == "" && s.options.Header != "no" {
		b.named--
	}
	return b, nil
}

func (b *body) next() (*record, error) {
	s := b.survey
	for {
		row, err := b.cursor.next()
		switch {
		case err != nil || s.headerLine == 0:
			return row, err
		case row.line < s.headerLine:
		case row.line == s.headerLine && s.options.Header != "no":
			b.quotedHeader = len(row.fields) > 1 && row.fields[0].kind == quoted
		case b.isBlank(row):
			b.blank.add(row.line, "")
		case s.fixedWidth && len(row.fields) != len(s.names):
			return row, b.checkWidth(row)
		default:
			return row, nil
		}
	}
}

func (b *body) isBlank(row *record) bool {
	for _, f := range row.fields {
		if !f.blank() || f.kind == quoted && (!b.quotedHeader || f.text != "") {
			return false
		}
	}
	return true
}

func (b *body) checkWidth(row *record) error {
	width := len(b.survey.names)
	if len(row.fields) < b.named {
		return engines.Errorf(engines.BadInput, "line %d (%q) has %s where the header has %d; complete or remove it, or get the file again if it is cut short",
			row.line, excerpt(row.fields[0].text), engines.Plural(int64(len(row.fields)), "%s field", "%s fields"), width)
	}
	if len(row.fields) > width {
		if slices.ContainsFunc(row.fields[width:], func(f field) bool { return !f.blank() }) {
			return engines.Errorf(engines.BadInput,
				"line %d has %d fields where the header has %d; put quotes around values that hold the separator, or check --delimiter and --skip",
				row.line, len(row.fields), width)
		}
		row.fields = row.fields[:width]
		b.survey.extraSeparator(row.line)
	}
	return nil
}

// extraSeparator tells once of rows that end in more separators than the header.
func (s *survey) extraSeparator(line int64) {
	if !s.toldOfSeparators {
		s.note(engines.Say("Line %d ends in more separators than the header has. The empty fields after the last column were ignored.", line))
	}
	s.toldOfSeparators = true
}
