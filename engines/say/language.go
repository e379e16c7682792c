package say

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/feature/plural"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
	"golang.org/x/text/message/catalog"
	"golang.org/x/text/number"
)

// Translation is an English format in another language. It may reorder the arguments, as in %[2]s.
// In JSON it is a string, or for a plural an object of its forms.
type Translation struct {
	Text string
	// Forms has a plural's formats by their names in CLDR, such as "one" and "other".
	Forms map[string]string
}

// UnmarshalJSON reads either shape.
func (t *Translation) UnmarshalJSON(data []byte) error {
	if data[0] == '{' {
		return json.Unmarshal(data, &t.Forms)
	}
	return json.Unmarshal(data, &t.Text)
}

// message is nil for a translation that is not finished.
func (t Translation) message() catalog.Message {
	if t.Text != "" {
		return catalog.String(t.Text)
	}
	if len(t.Forms) == 0 || slices.Contains(slices.Collect(maps.Values(t.Forms)), "") {
		return nil
	}
	var cases []any
	// The first form that fits is used, and "other" fits every count.
	for _, name := range []string{"zero", "one", "two", "few", "many", "other"} {
		if format, found := t.Forms[name]; found {
			cases = append(cases, name, format)
		}
	}
	return plural.Selectf(1, "%d", cases...)
}

// Language shows sentences in a language other than English. It is safe for concurrent use.
type Language struct {
	printer    *message.Printer
	dateLayout string
}

// NewLanguage takes translations by their English format, which for a plural is the one for many.
// A format that has none stays English.
func NewLanguage(tag language.Tag, dateLayout string, translations map[string]Translation) (*Language, error) {
	builder := catalog.NewBuilder()
	for english, translation := range translations {
		translated := translation.message()
		if translated == nil {
			continue
		}
		if err := builder.Set(tag, english, translated); err != nil {
			return nil, fmt.Errorf("the translation of %q: %w", english, err)
		}
	}
	return &Language{printer: message.NewPrinter(tag, message.Catalog(builder)), dateLayout: dateLayout}, nil
}

// In is the sentence in a language. Nil means English.
func (s Sentence) In(l *Language) string {
	if l == nil || !s.isWorded() {
		return s.english
	}
	return l.render(*s.wording)
}

func (l *Language) render(w wording) string {
	switch w.Kind {
	case formatKind:
		args := make([]any, len(w.Parts))
		for i, part := range w.Parts {
			args[i] = l.operand(part)
		}
		return l.printer.Sprintf(w.Text, args...)
	case listKind:
		parts := make([]string, len(w.Parts))
		for i, part := range w.Parts {
			parts[i] = l.render(part)
		}
		return strings.Join(parts, w.Text)
	case pluralKind:
		n := count{Formatter: number.Decimal(w.Number), text: l.printer.Sprint(w.Number)}
		return l.printer.Sprintf(message.Key(w.Text, w.Fallback), n)
	case countKind:
		return l.printer.Sprint(w.Number)
	case exactKind:
		mark := strings.Trim(l.printer.Sprint(number.Decimal(0.5)), "05")
		return strings.Replace(w.Text, ".", mark, 1)
	case sizeKind:
		return l.size(w.Text)
	case timeKind:
		return l.time(w.Text)
	default:
		return w.Text
	}
}

// operand is what the printer is given for one of a format's arguments.
func (l *Language) operand(w wording) any {
	switch w.Kind {
	case digitsKind:
		return asInFmt{w.Number}
	case decimalKind:
		value, _ := strconv.ParseFloat(w.Text, 64)
		return value
	default:
		return asInFmt{l.render(w)}
	}
}

// asInFmt has fmt write a value. The printer would put separators in a line's number, and does not know %w.
type asInFmt struct{ value any }

func (a asInFmt) Format(state fmt.State, verb rune) {
	if verb == 'w' {
		verb = 'v'
	}
	_, _ = fmt.Fprintf(state, fmt.FormatString(state, verb), a.value)
}

// count is a number that chooses a plural's form, and that fills the %s in it.
type count struct {
	number.Formatter
	text string
}

func (c count) Format(state fmt.State, _ rune) { _, _ = fmt.Fprint(state, c.text) }

func (l *Language) size(english string) string {
	digits, unit, _ := strings.Cut(english, " ")
	_, fraction, _ := strings.Cut(digits, ".")
	value, _ := strconv.ParseFloat(digits, 64)
	return l.printer.Sprint(number.Decimal(value, number.Scale(len(fraction)), number.NoSeparator())) + " " + unit
}

func (l *Language) time(english string) string {
	date, clock, _ := strings.Cut(english, " ")
	day, err := time.Parse(time.DateOnly, date)
	if err != nil {
		return english
	}
	return day.Format(l.dateLayout) + " " + clock
}
