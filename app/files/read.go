package files

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"lookback/app/lists"
	"lookback/catalog"
	"lookback/engines"
	"lookback/engines/say"
	"lookback/preview/duck"
	"lookback/preview/readfile"
)

// ReadOptions overrides the guesses made in reading a file.
type ReadOptions = readfile.Options

// Guess is one choice made in reading a file.
type Guess = readfile.Guess

// Auto is the value for one of the ReadOptions that takes back a remembered override.
const Auto = readfile.Auto

// loadSettings is what a table keeps from load to load. It is stored in the catalog, so its JSON form must last.
type loadSettings struct {
	Options ReadOptions     `json:"options,omitzero"`
	Habits  readfile.Habits `json:"habits,omitzero"`
}

func (s loadSettings) encode() json.RawMessage {
	encoded, _ := json.Marshal(s) // strings and numbers always encode
	return encoded
}

const wholeFile = -1

// readFile reads a file for a table that has the existing columns, and gives the settings that the table should keep.
func readFile(ctx context.Context, work *duck.Work, request LoadRequest, table catalog.Table, existing []engines.Column, limit int64) (*readfile.File, loadSettings, error) {
	var settings loadSettings
	if len(table.LoadOptions) > 0 {
		if err := json.Unmarshal(table.LoadOptions, &settings); err != nil {
			return nil, settings, err
		}
	}
	if existing == nil {
		settings.Habits = readfile.Habits{}
	}
	key := request.Key
	if len(key) == 0 {
		key = table.Key
	}
	file, err := readfile.ReadFirst(ctx, work, readfile.Request{
		Path:         request.Path,
		Options:      request.Options,
		Remembered:   settings.Options,
		Existing:     existing,
		Habits:       settings.Habits,
		Append:       request.Append,
		Key:          key,
		OnlyCompared: request.onlyCompared,
	}, limit)
	if err != nil {
		return nil, settings, err
	}
	// Reading has checked both.
	given, _ := request.Options.Normal()
	settings.Options, _ = request.Options.Over(settings.Options).Normal()
	settings.Habits = file.Habits
	remembered := lists.Where(settings.Options.Flags(), func(flag string) bool { return !slices.Contains(given.Flags(), flag) })
	if len(remembered) > 0 {
		file.Notes = append(file.Notes, say.Text("Remembered from an earlier load: %s. The value auto takes one back.", strings.Join(remembered, " ")))
	}
	return file, settings, nil
}
