package writefile

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"
	"unicode/utf8"

	"lookback/engines"
	"lookback/preview/duck"
)

// sheet is the sheet being written. It holds one row at a time.
type sheet struct {
	book        *workbook
	out         io.Writer
	xml         []byte
	row, column int
	// err is the first failure. Later rows are ignored.
	err error
}

func (b *workbook) newSheet(name string, widths []int, frozen bool) *sheet {
	b.names = append(b.names, sheetName(name))
	s := &sheet{book: b, xml: []byte(xmlHeader + `<worksheet xmlns="` + sheetSchema + `">`)}
	s.out, s.err = b.create(fmt.Sprintf("xl/worksheets/sheet%d.xml", len(b.names)))
	if frozen {
		s.xml = append(s.xml, `<sheetViews><sheetView workbookViewId="0"><pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>`...)
	}
	s.xml = append(s.xml, "<cols>"...)
	for i, width := range widths {
		s.xml = fmt.Appendf(s.xml, `<col min="%d" max="%[1]d" width="%d" customWidth="1"/>`, i+1, width)
	}
	s.xml = append(s.xml, "</cols><sheetData>"...)
	return s
}

// writeTable writes a sheet of rows under a header. lookOf is asked about each cell of the current row.
func (b *workbook) writeTable(name string, rows engines.Rows, lookOf func(position int) look) (int64, error) {
	columns := rows.Columns()
	more := rows.Next()
	widths, writers := make([]int, len(columns)), make([]cellWriter, len(columns))
	for i, column := range columns {
		// Excel shows ### for a number or a date that does not fit.
		widths[i], writers[i] = max(12, utf8.RuneCountInString(column.Name)+4), writerFor(column)
		if more {
			widths[i] = max(widths[i], utf8.RuneCountInString(rows.Row()[i].Text)+6)
		}
		if widths[i] = min(widths[i], 50); column.Kind() == engines.KindTimestamp {
			widths[i] = max(widths[i], 24)
		}
	}
	s := b.newSheet(name, widths, true)
	s.textRow(headerLook, engines.ColumnNames(columns)...)
	for ; more && s.err == nil; more = rows.Next() {
		s.startRow()
		for i, cell := range rows.Row() {
			if cell.Null {
				s.empty(lookOf(i))
			} else {
				writers[i](s, cell.Text, lookOf(i))
			}
		}
		s.endRow()
	}
	if err := rows.Err(); err != nil {
		return 0, err
	}
	return int64(s.row - 1), s.close(fmt.Sprintf(`<autoFilter ref="A1:%s%d"/>`, appendColumn(nil, len(columns)-1), s.row))
}

func (s *sheet) startRow() {
	s.row, s.column = s.row+1, 0
	s.xml = append(strconv.AppendInt(append(s.xml, `<row r="`...), int64(s.row), 10), `">`...)
}

func (s *sheet) endRow() {
	if s.err == nil {
		s.err = checkSheetSize(int64(s.row-1), s.column)
	}
	s.flush("</row>")
}

func (s *sheet) flush(closing string) {
	if s.err == nil {
		_, s.err = s.out.Write(append(s.xml, closing...))
	}
	s.xml = s.xml[:0]
}

func (s *sheet) close(trailer string) error {
	s.flush("</sheetData>" + trailer + "</worksheet>")
	return s.err
}

func (s *sheet) textRow(l look, texts ...string) {
	s.startRow()
	for _, text := range texts {
		s.text(text, l)
	}
	s.endRow()
}

func appendColumn(to []byte, column int) []byte {
	if column >= 26 {
		to = appendColumn(to, column/26-1)
	}
	return append(to, byte('A'+column%26))
}

// cell writes a cell up to the end of its style.
func (s *sheet) cell(l look, format int) {
	s.xml = strconv.AppendInt(appendColumn(append(s.xml, `<c r="`...), s.column), int64(s.row), 10)
	s.xml = append(strconv.AppendInt(append(s.xml, `" s="`...), int64(int(l)*formatCount+format), 10), '"')
	s.column++
}

func (s *sheet) empty(l look) {
	if l == plainLook {
		s.column++
		return
	}
	s.cell(l, generalFormat)
	s.xml = append(s.xml, "/>"...)
}

func (s *sheet) text(text string, l look) {
	if s.err == nil && len(text) > maxCellLength && len(utf16.Encode([]rune(text))) > maxCellLength {
		s.err = engines.Errorf(engines.BadInput, "cell %s%d would hold more than the %s characters that Excel allows; write CSV instead",
			appendColumn(nil, s.column), s.row, engines.Number(maxCellLength))
	}
	// The text format keeps a value text even when someone edits it. Excel shows long text in it as ###.
	format := textFormat
	if len(text) > 255 {
		format = generalFormat
	}
	s.cell(l, format)
	s.xml = append(appendEscaped(append(s.xml, ` t="inlineStr"><is><t xml:space="preserve">`...), text), "</t></is></c>"...)
}

func (s *sheet) value(attributes, value string, l look, format int) {
	s.cell(l, format)
	s.xml = append(append(append(append(s.xml, attributes...), "><v>"...), value...), "</v></c>"...)
}

func (s *sheet) keepAsText(text string, l look) {
	s.book.keptAsText++
	s.text(text, l)
}

// appendEscaped writes what XML cannot hold as _x000D_, as Excel does.
func appendEscaped(to []byte, text string) []byte {
	for i, r := range text {
		switch {
		case r == '&', r == '<', r == '>', r == '"':
			to = fmt.Appendf(to, "&#%d;", r)
		case r == '\r':
			to = append(to, "&#13;"...)
		case r < ' ' && r != '\t' && r != '\n', r == 0xfffe, r == 0xffff, r == '_' && looksEscaped(text[i:]):
			to = fmt.Appendf(to, "_x%04X_", r)
		default:
			to = utf8.AppendRune(to, r)
		}
	}
	return to
}

// looksEscaped does not ask for the closing underscore, which the escape of the next character could supply.
func looksEscaped(text string) bool {
	return len(text) > 6 && text[1] == 'x' && strings.Trim(text[2:6], "0123456789abcdefABCDEF") == ""
}

type cellWriter func(s *sheet, text string, l look)

func writerFor(column engines.Column) cellWriter {
	_, scale, isDecimal := duck.DecimalShape(column)
	switch kind := column.Kind(); {
	case isDecimal && scale > 0 && scale <= maxShownScale:
		return numberWriter(textFormat + scale)
	case kind == engines.KindInteger:
		return numberWriter(wholeFormat)
	case column.Numeric():
		return numberWriter(generalFormat)
	case kind == engines.KindBoolean:
		return func(s *sheet, text string, l look) {
			bit := "0"
			if text == "true" {
				bit = "1"
			}
			s.value(` t="b"`, bit, l, generalFormat)
		}
	case kind == engines.KindDate:
		return timeWriter(time.DateOnly, dateFormat)
	case kind == engines.KindTimestamp && !strings.Contains(column.Type, "ZONE"):
		return timeWriter(time.DateTime, timeFormat)
	}
	return (*sheet).text
}

// numberWriter writes a number as one if Excel keeps all its digits, which is up to 15.
func numberWriter(format int) cellWriter {
	return func(s *sheet, text string, l look) {
		mantissa, exponent, _ := strings.Cut(text, "e")
		digits := strings.Trim(strings.Replace(mantissa, ".", "", 1), "-0")
		power, _ := strconv.Atoi(exponent)
		if len(digits) > 15 || len(mantissa) > 40 || max(power, -power) > 300 || strings.Contains(text, "n") {
			s.keepAsText(text, l)
		} else {
			s.value("", text, l, format)
		}
	}
}

// timeWriter writes a real date if Excel can hold it: from March 1900 on, in whole milliseconds.
func timeWriter(layout string, format int) cellWriter {
	const dayMillis, unixSerial, firstSerial = 24 * 60 * 60 * 1000, 25569, 61
	return func(s *sheet, text string, l look) {
		moment, err := time.Parse(layout, text)
		serial := float64(moment.UnixMilli()+unixSerial*dayMillis) / dayMillis
		switch {
		case err != nil || serial < firstSerial || moment.Nanosecond()%1e6 != 0:
			s.keepAsText(text, l)
		case moment.Nanosecond() != 0:
			s.value("", strconv.FormatFloat(serial, 'f', -1, 64), l, millisFormat)
		default:
			s.value("", strconv.FormatFloat(serial, 'f', -1, 64), l, format)
		}
	}
}
