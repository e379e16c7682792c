package parts

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"lookback/gui/look"
	"lookback/gui/words"
)

// Details is a button that shows and hides what most people need not read.
func Details(objects ...fyne.CanvasObject) *fyne.Container {
	detail := Column(objects...)
	detail.Hide()
	toggle := NewButton(words.T("Details"), theme.MenuExpandIcon(), nil).Quiet()
	toggle.OnTapped = func() {
		if SetVisible(detail, !detail.Visible()); detail.Visible() {
			toggle.SetIcon(theme.MenuDropDownIcon())
		} else {
			toggle.SetIcon(theme.MenuExpandIcon())
		}
		if d := dialogOf(toggle); d != nil {
			d.reveal(toggle)
		}
	}
	return Lines(Row(toggle), detail)
}

// Radio is a few choices that are all in sight. Fyne's own keeps Esc from the dialog, and takes no Enter.
type Radio struct {
	*fyne.Container
	buttons []*Button
}

// NewRadio makes choices of which none is chosen yet. picked is told of the one that a person or Pick chooses.
func NewRadio(labels []string, picked func(index int)) *Radio {
	r := &Radio{Container: Flow()}
	for i, label := range labels {
		button := NewButton(label, theme.RadioButtonIcon(), func() {
			for _, other := range r.buttons {
				other.SetIcon(theme.RadioButtonIcon())
			}
			r.buttons[i].SetIcon(look.Accent.Paint(theme.RadioButtonCheckedIcon()))
			picked(i)
		}).Quiet()
		r.buttons = append(r.buttons, button)
		r.Add(button)
	}
	return r
}

// Pick chooses one, as a person would.
func (r *Radio) Pick(index int) { r.buttons[index].OnTapped() }
