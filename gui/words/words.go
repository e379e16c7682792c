// Package words puts what the desktop app says into the steward's language.
package words

import (
	"strings"
	"sync/atomic"

	"lookback/assets/translations"
	"lookback/engines/say"
)

// Language is a language that the app speaks.
type Language = translations.Language

// The languages.
const (
	English    = translations.English
	Portuguese = translations.Portuguese
)

var portuguese atomic.Bool

// Use chooses the language, from a tag such as pt-PT. Any that the app does not speak means English.
func Use(tag Language) { portuguese.Store(strings.HasPrefix(string(tag), string(Portuguese))) }

// Chosen is the language in use.
func Chosen() Language {
	if portuguese.Load() {
		return Portuguese
	}
	return English
}

// T formats the window's own words. The format must be a string literal, so that a test can find it.
func T(format string, args ...any) string { return Phrase(say.Text(format, args...)) }

// N words a count, as in N(n, "%s row", "%s rows"). Both formats must be string literals.
func N[I int | int64](n I, one, many string) string { return Phrase(say.Plural(int64(n), one, many)) }

// Rows words a number of rows.
func Rows(n int64) string { return Phrase(say.Rows(n)) }

// Days words a number of days.
func Days(n int) string { return N(n, "%s day", "%s days") }

// Phrase puts a sentence into the chosen language. What has no translation stays English.
func Phrase(sentence say.Sentence) string { return Chosen().Phrase(sentence) }

// Sentence is Phrase with a capital letter, and with the window's controls in the place of command-line flags.
func Sentence(sentence say.Sentence) string { return nameControls(Chosen().Sentence(sentence)) }

// Sentences is Sentence for each that is not zero or a repeat, on a line of its own.
func Sentences(sentences ...say.Sentence) string {
	var lines []string
	for _, sentence := range say.Distinct(sentences) {
		lines = append(lines, Sentence(sentence))
	}
	return strings.Join(lines, "\n")
}

// Error says what went wrong, or nothing for nil.
func Error(err error) string { return Sentence(say.Of(err)) }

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

// Unless is a text, or nothing if it is to be left out.
func Unless(leftOut bool, text string) string {
	if leftOut {
		return ""
	}
	return text
}

// Quoted puts a person's words, if there are any, on one line between quotation marks.
func Quoted(text string) string {
	if text == "" {
		return ""
	}
	return "“" + strings.Join(strings.Fields(text), " ") + "”"
}

// Facts puts short facts on one line.
func Facts(facts ...string) string { return Join("  ·  ", facts...) }
