// Package readform shows how a file was read, and lets each guess be overridden.
package readform

import (
	"maps"
	"slices"
	"strconv"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"lookback/app/files"
	"lookback/gui/parts"
	"lookback/gui/words"
)

// Form has a choice for each way to read a file.
type Form struct {
	Content fyne.CanvasObject
	Value   files.ReadOptions
	// choices are by the option's name in a Guess.
	choices map[string]*optionChoice
}

type optionChoice struct {
	*parts.Choice[string]
	offered []parts.Option[string]
}

// New makes a form, which calls changed when a person picks something.
func New(changed func()) *Form {
	o, fields := &Form{choices: map[string]*optionChoice{}}, container.NewGridWithColumns(4)
	type option = parts.Option[string]
	add := func(name string, set func(string), offered ...option) {
		choice := &optionChoice{parts.NewChoice[string](), offered}
		choice.MaxWidth = parts.LeastChoice
		choice.OnPick = func(value string) {
			set(value)
			changed()
		}
		o.choices[name] = choice
		fields.Add(parts.Lines(parts.Hint(words.Control(name)).Clipped(), choice.Choice))
	}
	into := func(field *string) func(string) { return func(value string) { *field = value } }
	add("delimiter", into(&o.Value.Delimiter), option{Label: words.T("comma"), Value: "comma"},
		option{Label: words.T("semicolon"), Value: "semicolon"}, option{Label: words.T("tab"), Value: "tab"}, option{Label: "|", Value: "pipe"})
	add("encoding", into(&o.Value.Encoding), parts.Names("utf-8", "windows-1252", "utf-16le", "utf-16be")...)
	add("decimal", into(&o.Value.Decimal), option{Label: words.T("point"), Value: "point"}, option{Label: words.T("comma"), Value: "comma"})
	add("date-format", into(&o.Value.DateFormat), option{Label: words.T("day first"), Value: "dmy"},
		option{Label: words.T("month first"), Value: "mdy"}, option{Label: words.T("year first"), Value: "ymd"})
	add("header", into(&o.Value.Header), option{Label: words.T("yes"), Value: "yes"}, option{Label: words.T("no"), Value: "no"})
	add("skip", func(value string) {
		if lines, err := strconv.Atoi(value); err == nil {
			o.Value.Skip = &lines
		} else {
			o.Value.Skip = new(-1)
		}
	}, parts.Names("0", "1", "2", "3", "4", "5", "6", "7", "8", "9", "10")...)
	add("empty", into(&o.Value.Empty), option{Label: "NULL", Value: "null"}, option{Label: words.T("empty text"), Value: "text"})
	add("sheet", into(&o.Value.Sheet))
	o.Content = fields
	o.Show(nil)
	return o
}

// Show says beside "automatic" what was guessed, and chooses what was given, perhaps in an earlier load.
func (o *Form) Show(guesses []files.Guess) {
	for name, choice := range o.choices {
		automatic, chosen := words.T("automatic"), files.Auto
		if choice.Value() != "" {
			chosen = choice.Value()
		}
		for _, guess := range guesses {
			if guess.Option != name {
				continue
			}
			if name == "sheet" {
				choice.offered = parts.Names(guess.Choices...)
			}
			label := guess.Value
			i := slices.IndexFunc(choice.offered, func(o parts.Option[string]) bool { return o.Value == guess.Value })
			if i >= 0 {
				label = choice.offered[i].Label
			}
			if guess.Open {
				automatic = words.T("Please choose")
				break
			} else if guess.Given && i >= 0 {
				chosen = guess.Value
			} else {
				automatic = words.T("automatic: %s", label)
			}
		}
		choice.Offer(append([]parts.Option[string]{{Label: automatic, Value: files.Auto}}, choice.offered...), chosen)
		parts.SetEnabled(len(choice.offered) > 0, choice)
	}
}

// SetType leaves the map that a running read has as it is.
func (o *Form) SetType(column, name string) {
	types := map[string]string{}
	maps.Copy(types, o.Value.Types)
	types[column] = name
	o.Value.Types = types
}
