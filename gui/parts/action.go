package parts

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
)

// Action is something that a person can do, from a button, a menu or the keyboard.
type Action struct {
	Label string
	Icon  fyne.Resource
	// Key is pressed with Ctrl, or Cmd on macOS, and with Shift too if that is set.
	Key   fyne.KeyName
	Shift bool
	Do    func()
	// When says whether the action can be done now. Nil means always.
	When func() bool
	// On, if set, says whether what the action turns on and off is on. Its menu item and buttons show that.
	On func() bool
	// Main, if set, says whether its buttons stand out as the obvious next action.
	Main *bool

	buttons []*Button
}

func (a *Action) possible() bool { return a.When == nil || a.When() }

// Run does the action if it can be done.
func (a *Action) Run() {
	if a.possible() {
		a.Do()
	}
}

// Button makes a button that Update keeps in step with the action.
func (a *Action) Button() *Button {
	button := NewButton(a.Label, a.Icon, a.Run)
	a.buttons = append(a.buttons, button)
	return button
}

// Update gives the buttons of some actions their labels, and turns them on or off.
func Update(actions ...*Action) {
	for _, action := range actions {
		for _, button := range action.buttons {
			if button.Text != action.Label {
				button.SetText(action.Label)
			}
			if action.On != nil {
				button.standOut(action.On())
			} else if action.Main != nil {
				button.standOut(*action.Main)
			}
			SetEnabled(action.possible(), button)
		}
	}
}

// Items makes the items of a menu, with a line for each nil action.
func Items(actions ...*Action) []*fyne.MenuItem {
	items := make([]*fyne.MenuItem, len(actions))
	for i, action := range actions {
		if action == nil {
			items[i] = fyne.NewMenuItemSeparator()
			continue
		}
		items[i] = &fyne.MenuItem{Label: action.Label, Action: action.Run, Disabled: !action.possible(), Checked: action.On != nil && action.On()}
		if action.Key != "" {
			shortcut := &desktop.CustomShortcut{KeyName: action.Key, Modifier: fyne.KeyModifierShortcutDefault}
			if action.Shift {
				shortcut.Modifier |= fyne.KeyModifierShift
			}
			items[i].Shortcut = shortcut
		}
	}
	return items
}
