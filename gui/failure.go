package gui

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"lookback/gui/look"
	"lookback/gui/parts"
	"lookback/gui/words"
)

// ShowFailure fills a window with the reason why the workspace did not open, for someone with no terminal in sight.
func ShowFailure(window fyne.Window, err error) {
	settings{}.apply()
	quit := parts.NewButton(words.T("Quit"), nil, window.Close).Primary()
	window.SetContent(parts.Pad(12, 12, parts.Column(parts.Title(words.T("Lookback cannot open its workspace")),
		parts.Note(look.Bad, words.Error(err)), container.NewCenter(quit))))
	window.Resize(fyne.NewSize(parts.Medium, 200))
}
