package help

import (
	"runtime"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"lookback/gui/words"
)

func shortcuts(menus *fyne.MainMenu) (topics []topic) {
	for _, menu := range menus.Items {
		for _, item := range menu.Items {
			if shortcut, has := item.Shortcut.(*desktop.CustomShortcut); has {
				topics = append(topics, topic{keysOf(shortcut), strings.TrimSuffix(item.Label, "…")})
			}
		}
	}
	return append(topics,
		topic{keysOf(&desktop.CustomShortcut{KeyName: fyne.KeyC}), words.T("Copy")},
		topic{"Tab, Shift+Tab", words.T("Go to the next or the previous control")},
		topic{words.T("Shift+arrows"), words.T("Select more")},
		topic{"Enter", words.T("Open what is selected, or confirm a dialog")},
		topic{"Shift+F10", words.T("Open the menu of the selected row")},
		topic{"Page Up, Page Down", words.T("Scroll a list or a dialog")},
		topic{"Esc", words.T("Close a dialog")},
		topic{"F5", words.T("Read everything again")},
		topic{"F1", words.T("Help")})
}

func keysOf(shortcut *desktop.CustomShortcut) string {
	keys := "Ctrl+"
	if runtime.GOOS == "darwin" {
		keys = "Cmd+"
	}
	if shortcut.Modifier&fyne.KeyModifierShift != 0 {
		keys += "Shift+"
	}
	if shortcut.KeyName == fyne.KeyReturn {
		return keys + "Enter"
	}
	return keys + string(shortcut.KeyName)
}
