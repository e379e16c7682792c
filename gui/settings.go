package gui

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/lang"

	"lookback/app/naming"
	"lookback/gui/desk"
	"lookback/gui/look"
	"lookback/gui/words"
)

const settingsFile = "desktop.json"

// leastSize leaves room for the menu bar in a window of 800 by 560.
var leastSize = fyne.NewSize(760, 500)

// settings are what the window remembers, in its workspace. An empty language or theme follows the system.
type settings struct {
	Language words.Language `json:"language,omitempty"`
	Theme    look.Mode      `json:"theme,omitempty"`
	Width    float32        `json:"width,omitempty"`
	Height   float32        `json:"height,omitempty"`
	// Last is the table that was open, or just the project.
	Last naming.TableRef `json:"last"`
	// Asked has the SQL that was run, the latest first.
	Asked []desk.Asked `json:"asked,omitempty"`
	// Layouts has the columns that were hidden or frozen, by table.
	Layouts map[string]desk.Layout `json:"layouts,omitempty"`
}

// loadSettings gives the defaults where the file is missing or damaged, since nothing in it is precious.
func loadSettings(home string) (s settings) {
	content, err := os.ReadFile(filepath.Join(home, settingsFile))
	if err != nil || json.Unmarshal(content, &s) != nil {
		return settings{}
	}
	return s
}

func (w *Window) saveSettings() {
	content, err := json.Marshal(w.settings)
	if err == nil {
		err = os.WriteFile(filepath.Join(w.desk.App.Workspace.Home, settingsFile), content, 0o600)
	}
	if err != nil {
		fyne.LogError("the window's settings were not saved", err)
	}
}

func (s settings) apply() {
	words.Use(cmp.Or(s.Language, words.Language(lang.SystemLocale())))
	fyne.CurrentApp().Settings().SetTheme(look.Theme(s.Theme))
}

func (s settings) size() fyne.Size {
	if s.Width < 400 || s.Height < 300 || max(s.Width, s.Height) > 10_000 {
		return fyne.NewSize(1280, 800)
	}
	return fyne.NewSize(s.Width, s.Height)
}
