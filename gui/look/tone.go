package look

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"lookback/assets"
)

// Tone is what a colour means. Whatever has a tone also has words or an icon that say the same.
type Tone int

// The tones.
const (
	Plain Tone = iota
	Muted
	Accent
	Good
	Bad
	Warn
)

// Ink is the colour of text and icons.
func (t Tone) Ink() fyne.ThemeColorName {
	return [...]fyne.ThemeColorName{
		theme.ColorNameForeground, theme.ColorNamePlaceHolder, theme.ColorNamePrimary,
		theme.ColorNameSuccess, theme.ColorNameError, theme.ColorNameWarning,
	}[t]
}

// Fill is the colour behind text.
func (t Tone) Fill() fyne.ThemeColorName {
	return [...]fyne.ThemeColorName{theme.ColorNameBackground, Surface, accentFill, goodFill, badFill, warnFill}[t]
}

// Icon is the sign that goes with the tone.
func (t Tone) Icon() fyne.Resource {
	switch t {
	case Good:
		return theme.ConfirmIcon()
	case Bad:
		return theme.ErrorIcon()
	case Warn:
		return theme.WarningIcon()
	}
	return theme.InfoIcon()
}

// Paint gives an icon the tone's colour.
func (t Tone) Paint(icon fyne.Resource) fyne.Resource { return theme.NewColoredResource(icon, t.Ink()) }

// The app's own icons.
var (
	TableIcon   = icon("table")
	PinIcon     = icon("pin")
	LockIcon    = icon("lock")
	ShieldIcon  = icon("shield")
	CompareIcon = icon("compare")
	FilterIcon  = icon("filter")
	KeyIcon     = icon("key")
)

func icon(name string) fyne.Resource { return theme.NewThemedResource(assets.Icon(name)) }
