// Package words puts what the desktop app says into the steward's language.
package words

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"lookback/assets"
)

// Language is a language that the app speaks.
type Language string

// The languages.
const (
	English    Language = "en"
	Portuguese Language = "pt"
)

var (
	portuguese  atomic.Bool
	windowWords = sync.OnceValue(func() map[string]string { return assets.Translations(string(Portuguese), assets.WindowCatalog) })
	coreWords   = sync.OnceValue(func() *Matcher { return NewMatcher(assets.Translations(string(Portuguese), assets.CoreCatalog)) })
)

// Use chooses the language, from a tag such as pt-PT. Any that the app does not speak means English.
func Use(tag Language) { portuguese.Store(strings.HasPrefix(string(tag), string(Portuguese))) }

// T formats the window's own words. The format must be a string literal, so that a test can find it.
func T(format string, args ...any) string {
	return fmt.Sprintf(translated(format), args...)
}

// N words a count, as in N(n, "%s row", "%s rows"). Both formats must be string literals.
func N[I int | int64](n I, one, many string) string {
	if n == 1 {
		many = one
	}
	return fmt.Sprintf(translated(many), Number(n))
}

// Rows words a number of rows.
func Rows(n int64) string { return N(n, "%s row", "%s rows") }

// Days words a number of days.
func Days(n int) string { return N(n, "%s day", "%s days") }

func translated(format string) string {
	if portuguese.Load() && windowWords()[format] != "" {
		return windowWords()[format]
	}
	return format
}

// Phrase translates finished English that was made below the window. What it does not know stays English.
func Phrase(english string) string {
	if !portuguese.Load() {
		return english
	}
	return coreWords().Translate(english)
}

// Sentence is Phrase with a capital letter, and with the window's controls in the place of command-line flags.
func Sentence(english string) string { return mapFirst(nameControls(Phrase(english)), unicode.ToUpper) }

// Sentences is Sentence for each that is not empty or a repeat, on a line of its own.
func Sentences(english ...string) string {
	var lines []string
	for i, sentence := range english {
		if sentence != "" && !slices.Contains(english[:i], sentence) {
			lines = append(lines, Sentence(sentence))
		}
	}
	return strings.Join(lines, "\n")
}

// Error says what went wrong, or nothing for nil.
func Error(err error) string {
	if err == nil {
		return ""
	}
	return Sentence(err.Error())
}

// Join puts a separator between the parts that are not empty.
func Join(separator string, parts ...string) string {
	var kept []string
	for _, part := range parts {
		if part != "" {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, separator)
}

// Facts puts short facts on one line.
func Facts(facts ...string) string { return Join("  ·  ", facts...) }

func mapFirst(text string, change func(rune) rune) string {
	first, size := utf8.DecodeRuneInString(text)
	if first == utf8.RuneError {
		return text
	}
	return string(change(first)) + text[size:]
}
