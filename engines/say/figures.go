package say

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

// Plural words a count, as in Plural(n, "%s row", "%s rows"). Both formats must be string literals, as for Text.
func Plural(n int64, one, many string) Sentence {
	format := many
	if n == 1 {
		format = one
	}
	return Sentence{
		english: fmt.Sprintf(format, humanize.Comma(n)),
		wording: &wording{Kind: pluralKind, Text: many, Fallback: format, Number: n},
	}
}

// Rows words a number of rows.
func Rows(n int64) Sentence { return Plural(n, "%s row", "%s rows") }

// Number writes a count with thousands separators.
func Number(n int64) Sentence {
	return Sentence{english: humanize.Comma(n), wording: &wording{Kind: countKind, Number: n}}
}

// Size writes a number of bytes.
func Size(bytes int64) Sentence { return figure(sizeKind, humanize.Bytes(uint64(max(bytes, 0)))) }

// Digits writes a number that is given as text, to its last digit and with the language's decimal mark.
func Digits(number string) Sentence { return figure(exactKind, number) }

// Instant writes a time in the local zone so that engines.ParseTime reads the very same one. A snapshot's time must be
// written so: cut to the second, it would name the snapshot before.
func Instant(t time.Time) Sentence {
	return figure(timeKind, t.Local().Format(time.DateOnly+" "+ClockLayout(t)+" MST"))
}

// When writes a deadline, or another time that names no snapshot, to the minute.
func When(t time.Time) Sentence { return figure(timeKind, t.Local().Format("2006-01-02 15:04 MST")) }

// figure keeps the English as its wording, so that every language shows the same rounding and the same zone.
func figure(k kind, english string) Sentence {
	return Sentence{english: english, wording: &wording{Kind: k, Text: english}}
}

// ClockLayout is the layout of a time of day, with as much of a fraction as this one needs.
func ClockLayout(t time.Time) string {
	switch fraction := time.Duration(t.Nanosecond()); {
	case fraction == 0:
		return time.TimeOnly
	case fraction%time.Millisecond == 0:
		return time.TimeOnly + ".000"
	}
	return time.TimeOnly + ".000000"
}

// QuoteList writes names for a message, at most limit of them.
func QuoteList(names []string, limit int) string {
	quoted := make([]string, 0, limit+1)
	for _, name := range names[:min(limit, len(names))] {
		quoted = append(quoted, strconv.Quote(name))
	}
	if len(names) > limit {
		quoted = append(quoted, "… (+"+strconv.Itoa(len(names)-limit)+")")
	}
	return strings.Join(quoted, ", ")
}
