// Package look is the desktop app's theme: its colours, sizes and icons.
package look

import (
	"image/color"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
)

// Mode is light, dark, or empty to follow the system.
type Mode string

// The modes.
const (
	System Mode = ""
	Light  Mode = "light"
	Dark   Mode = "dark"
)

// The colours that Fyne has no name for.
const (
	Surface fyne.ThemeColorName = "surface"
	Stripe  fyne.ThemeColorName = "stripe"
	Scrim   fyne.ThemeColorName = "scrim"

	accentFill fyne.ThemeColorName = "accentFill"
	goodFill   fyne.ThemeColorName = "goodFill"
	badFill    fyne.ThemeColorName = "badFill"
	warnFill   fyne.ThemeColorName = "warnFill"
)

// palette gives each colour as RGBA, light then dark.
var palette = map[fyne.ThemeColorName][2]uint32{
	theme.ColorNameBackground:          {0xffffffff, 0x171b20ff},
	theme.ColorNameOverlayBackground:   {0xffffffff, 0x1e232aff},
	theme.ColorNameMenuBackground:      {0xffffffff, 0x252b33ff},
	theme.ColorNameHeaderBackground:    {0xeef1f4ff, 0x252b33ff},
	theme.ColorNameForeground:          {0x1b232cff, 0xe3e8edff},
	theme.ColorNamePlaceHolder:         {0x5f6b78ff, 0x98a4b1ff},
	theme.ColorNameDisabled:            {0x939da8ff, 0x687380ff},
	theme.ColorNameButton:              {0xe5e9eeff, 0x303842ff},
	theme.ColorNameDisabledButton:      {0xf0f2f5ff, 0x232930ff},
	theme.ColorNameInputBackground:     {0xeef1f5ff, 0x2a313aff},
	theme.ColorNameInputBorder:         {0x9aa6b2ff, 0x5d6a78ff},
	theme.ColorNameSeparator:           {0xdde2e8ff, 0x303842ff},
	theme.ColorNamePrimary:             {0x0f6e84ff, 0x56c2d9ff},
	theme.ColorNameHyperlink:           {0x0f6e84ff, 0x56c2d9ff},
	theme.ColorNameForegroundOnPrimary: {0xffffffff, 0x0b1a1fff},
	theme.ColorNameFocus:               {0x1596b455, 0x56c2d955},
	theme.ColorNameSelection:           {0x1596b433, 0x56c2d938},
	theme.ColorNameSuccess:             {0x17703aff, 0x6fd392ff},
	theme.ColorNameError:               {0xb4232cff, 0xff8f8fff},
	theme.ColorNameForegroundOnError:   {0xffffffff, 0x240b0bff},
	theme.ColorNameWarning:             {0x8f5600ff, 0xf2bd5bff},
	theme.ColorNameScrollBar:           {0x5f6b7888, 0x98a4b188},
	theme.ColorNameShadow:              {0x00000022, 0x00000066},
	Surface:                            {0xf4f6f8ff, 0x1e232aff},
	Stripe:                             {0xf9fafbff, 0x1a1f25ff},
	Scrim:                              {0x10182066, 0x00000099},
	accentFill:                         {0xe2f2f6ff, 0x17333cff},
	goodFill:                           {0xe2f5e8ff, 0x183324ff},
	badFill:                            {0xfde9e9ff, 0x3d2023ff},
	warnFill:                           {0xfff3d6ff, 0x392f18ff},
}

var sizes = map[fyne.ThemeSizeName]float32{
	theme.SizeNameText:            13,
	theme.SizeNameCaptionText:     11,
	theme.SizeNameSubHeadingText:  16,
	theme.SizeNameHeadingText:     22,
	theme.SizeNamePadding:         3,
	theme.SizeNameInnerPadding:    6,
	theme.SizeNameInlineIcon:      16,
	theme.SizeNameLineSpacing:     3,
	theme.SizeNameInputRadius:     4,
	theme.SizeNameSelectionRadius: 3,
	theme.SizeNameScrollBar:       10,
}

// nearlyOpaque keeps the shortcuts in menus legible. Fyne draws them with the low byte of 95% of the foreground's
// alpha, which for an opaque colour is almost clear.
const nearlyOpaque = 0xff80

type lookbackTheme struct {
	fyne.Theme
	mode Mode
}

// Theme is the app's theme in a mode.
func Theme(mode Mode) fyne.Theme { return lookbackTheme{theme.DefaultTheme(), mode} }

func (t lookbackTheme) Color(name fyne.ThemeColorName, variant fyne.ThemeVariant) color.Color {
	side := 0
	if t.mode == Dark || t.mode == System && variant == theme.VariantDark {
		side = 1
	}
	pair, found := palette[name]
	if !found {
		return t.Theme.Color(name, [...]fyne.ThemeVariant{theme.VariantLight, theme.VariantDark}[side])
	}
	rgba := pair[side]
	ink := color.NRGBA{R: uint8(rgba >> 24), G: uint8(rgba >> 16), B: uint8(rgba >> 8), A: uint8(rgba)}
	if name == theme.ColorNameForeground {
		return color.RGBA64{R: uint16(ink.R) * 0x101, G: uint16(ink.G) * 0x101, B: uint16(ink.B) * 0x101, A: nearlyOpaque}
	}
	return ink
}

func (t lookbackTheme) Size(name fyne.ThemeSizeName) float32 {
	if size, found := sizes[name]; found {
		return size
	}
	return t.Theme.Size(name)
}
