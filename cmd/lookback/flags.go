package main

import (
	"encoding/csv"
	"errors"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"lookback/engines"
)

// columnsFlag is a list of names written A,B. A name with a comma in it goes in double quotes.
type columnsFlag []string

func (f *columnsFlag) String() string { return strings.Join(*f, ",") }
func (f *columnsFlag) Type() string   { return "A,B" }

func (f *columnsFlag) Set(text string) error {
	if text == "" {
		return errors.New("it names nothing")
	}
	reader := csv.NewReader(strings.NewReader(text))
	reader.LazyQuotes = true
	names, err := reader.Read()
	*f = append(*f, names...)
	return err
}

func (f *columnsFlag) addTo(command *cobra.Command) {
	command.Flags().Var(f, "key", "match rows on these columns (default the saved key, or a suggested one)")
}

// filtersFlag gathers each --where.
type filtersFlag []engines.Filter

func (f *filtersFlag) String() string { return "" }
func (f *filtersFlag) Type() string   { return "FILTER" }

func (f *filtersFlag) Set(text string) error {
	filter, err := engines.ParseFilter(text)
	*f = append(*f, filter)
	return err
}

func (f *filtersFlag) addTo(command *cobra.Command, usage string) {
	command.Flags().Var(f, "where", usage+"; repeat it for AND")
}

// gather reads each use of a flag into a list.
func gather[T any](list *[]T, parse func(string) (T, error)) func(string) error {
	return func(text string) error {
		item, err := parse(text)
		*list = append(*list, item)
		return err
	}
}

// timeFlag is a date or a time, local unless it names a zone.
type timeFlag struct {
	time.Time
	isDay bool
}

func (f *timeFlag) String() string { return "" }
func (f *timeFlag) Type() string   { return "WHEN" }

func (f *timeFlag) Set(text string) error {
	moment, ok := engines.ParseTime(text, time.Local)
	if !ok {
		return errors.New(`write a date or a time, such as 2026-01-31 or "2026-01-31 14:30"`)
	}
	f.Time = moment
	f.isDay = engines.IsDay(text)
	return nil
}

// filledFlag is text that must not be empty if it is given, because leaving it out means something else.
// An unset variable in a script then stops the command.
type filledFlag string

func (f *filledFlag) String() string { return string(*f) }
func (f *filledFlag) Type() string   { return "string" }

func (f *filledFlag) Set(text string) error {
	if *f = filledFlag(text); text == "" {
		return errors.New("it is empty")
	}
	return nil
}

func addFilled(command *cobra.Command, target *string, name, usage string) {
	command.Flags().Var((*filledFlag)(target), name, usage)
}

func addReason(command *cobra.Command, reason *string) {
	command.Flags().StringVar(reason, "reason", "", "why, in `text` for the audit log")
}

// argument gives an optional argument, or "".
func argument(args []string, i int) string {
	if i < len(args) {
		return args[i]
	}
	return ""
}
