package say

import (
	"fmt"
	"reflect"
)

// wording is how a sentence, or one of its arguments, was made. The catalog stores it, so its JSON form must last.
type wording struct {
	Kind kind   `json:"kind,omitempty"`
	Text string `json:"text,omitempty"`
	// Fallback is the English form of a plural, for a language that lacks it.
	Fallback string    `json:"fallback,omitempty"`
	Number   int64     `json:"number,omitempty"`
	Parts    []wording `json:"parts,omitempty"`
}

// kind says which fields of a wording count. With none, Text is shown as it is.
type kind string

const (
	formatKind  kind = "format"  // Text is a format, and Parts its arguments
	listKind    kind = "list"    // Text goes between the Parts
	pluralKind  kind = "plural"  // Text is the English format for many, and Number the count
	countKind   kind = "count"   // Number, with separators
	digitsKind  kind = "digits"  // Number without them, as for a line of a file
	decimalKind kind = "decimal" // Text is a floating-point number
	exactKind   kind = "exact"   // Text is a number with a decimal point
	sizeKind    kind = "size"    // Text is a number and a unit
	timeKind    kind = "time"    // Text is an ISO date and a time of day
)

// argument reduces one of a format's arguments to what can be stored.
func argument(arg any) wording {
	switch arg := arg.(type) {
	case Sentence:
		return arg.asPart()
	case error:
		return Of(arg).asPart()
	case fmt.Stringer:
		return wording{Text: fmt.Sprint(arg)}
	}
	switch value := reflect.ValueOf(arg); {
	case value.CanInt():
		return wording{Kind: digitsKind, Number: value.Int()}
	case value.CanUint():
		return wording{Kind: digitsKind, Number: int64(value.Uint())}
	case value.CanFloat():
		return wording{Kind: decimalKind, Text: fmt.Sprint(arg)}
	}
	return wording{Text: fmt.Sprint(arg)}
}

// Wordings is what the JSON of a value leaves out: how each of its sentences was made, by their English.
// Whoever stores the value stores this beside it.
type Wordings map[string]*wording

// WordingsOf collects the wording of every sentence in a value's exported fields, slices and pointers.
func WordingsOf(value any) Wordings {
	found := Wordings{}
	visit(reflect.ValueOf(value), func(field reflect.Value) {
		sentence, _ := reflect.TypeAssert[Sentence](field)
		if sentence.isWorded() {
			found[sentence.english] = sentence.wording
		}
	})
	return found
}

// Attach gives the sentences in the value that target points at their wording back.
func (w Wordings) Attach(target any) {
	visit(reflect.ValueOf(target), func(field reflect.Value) {
		sentence, _ := reflect.TypeAssert[*Sentence](field.Addr())
		sentence.wording = w[sentence.english]
	})
}

func visit(value reflect.Value, do func(sentence reflect.Value)) {
	switch value.Kind() {
	case reflect.Pointer:
		visit(value.Elem(), do)
	case reflect.Slice:
		for i := range value.Len() {
			visit(value.Index(i), do)
		}
	case reflect.Struct:
		if value.Type() == reflect.TypeFor[Sentence]() {
			do(value)
			return
		}
		for i := range value.NumField() {
			if value.Field(i).CanInterface() {
				visit(value.Field(i), do)
			}
		}
	}
}
