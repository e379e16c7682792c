package words

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"lookback/engines/say"
)

// Number writes a count.
func Number[I int | int64](n I) string { return Phrase(say.Number(int64(n))) }

// Unit is a phrase of N without its count, for where that is shown apart.
func Unit(n int64, phrase string) string {
	return strings.TrimSpace(strings.Replace(phrase, Number(n), "", 1))
}

// Decimal writes a number of any length, given as plain digits.
func Decimal(digits string) string { return Chosen().Decimal(digits) }

// Rounded writes a figure of a chart in at most about twelve characters.
func Rounded(figure float64) string {
	switch size := math.Abs(figure); {
	case size >= 1e10 || size != 0 && size < 0.01:
		return Stored(strconv.FormatFloat(figure, 'e', 3, 64))
	case size >= 1e7 || figure == math.Trunc(figure):
		return Decimal(strconv.FormatFloat(figure, 'f', 0, 64))
	}
	return Decimal(strconv.FormatFloat(figure, 'f', 2, 64))
}

// Delta writes a change in a count, with its sign.
func Delta(n int64) string {
	if n > 0 {
		return "+" + Number(n)
	}
	return Number(n)
}

// Size writes a number of bytes.
func Size(bytes int64) string { return Phrase(say.Size(bytes)) }

// Date writes a local day.
func Date(t time.Time) string { return t.Local().Format(Chosen().DateLayout()) }

// ParseDate reads a local day as Date writes it, or in ISO form.
func ParseDate(text string) (time.Time, bool) {
	for _, layout := range []string{Chosen().DateLayout(), time.DateOnly} {
		if day, err := time.ParseInLocation(layout, strings.TrimSpace(text), time.Local); err == nil {
			return day, true
		}
	}
	return time.Time{}, false
}

// Time writes a local time for a list whose header names the zone.
func Time(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	clock, now := t.Local().Format(say.ClockLayout(t)), time.Now()
	switch Date(t) {
	case Date(now):
		return T("today %s", clock)
	case Date(now.AddDate(0, 0, -1)):
		return T("yesterday %s", clock)
	}
	return Date(t) + " " + clock
}

// Moment writes a local time in full, with its zone.
func Moment(t time.Time) string {
	return t.Local().Format(Chosen().DateLayout() + " " + say.ClockLayout(t) + " MST")
}

// Zoned adds the local zone to the header of a column of times.
func Zoned(title string) string { return title + " (" + time.Now().Format("MST") + ")" }

// Age says how long ago something was.
func Age(t time.Time) string {
	switch age := time.Since(t); {
	case age < time.Minute:
		return T("just now")
	case age < time.Hour:
		return N(int(age.Minutes()), "%s minute ago", "%s minutes ago")
	case age < 48*time.Hour:
		return N(int(age.Hours()), "%s hour ago", "%s hours ago")
	default:
		return T("%s ago", Days(int(age.Hours()/24)))
	}
}

var (
	withPoint = regexp.MustCompile(`^[+-]?\d+\.\d+([eE][+-]?\d+)?$`)
	withComma = regexp.MustCompile(`^\s*[+-]?\d*,\d+\s*$`)
)

// Stored gives a table's number the language's decimal mark. Its digits stay ungrouped, since it may be an id or a year.
func Stored(text string) string {
	if Chosen() == Portuguese && withPoint.MatchString(text) {
		return strings.Replace(text, ".", ",", 1)
	}
	return text
}

// Typed respells a number that was typed as Stored writes it.
func Typed(text string) string {
	if Chosen() == Portuguese && withComma.MatchString(text) {
		return strings.Replace(text, ",", ".", 1)
	}
	return text
}
