package gui_test

import (
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lookback/app/apptest"
	"lookback/app/audit"
	"lookback/app/naming"
)

// inCents is a workspace whose table prices had a bad last load, beside a table that is fine.
func inCents(t *testing.T) *steward {
	s := newSteward(t)
	s.Write("stock", "sku", "a")
	s.Write("prices", "sku,price,stock", "a,1.50,1", "b,2.25,2", "c,3.10,3", "d,4.00,4")
	require.NoError(t, s.Browse.SetKey(t.Context(), apptest.Ref("prices"), []string{"sku"}))
	s.Write("prices", "sku,price,stock", "a,150.00,1", "b,225.00,2", "c,310.00,3", "d,4.00,5")
	return s
}

func (s *steward) openHealth() *steward {
	s.start()
	s.shell.OpenProject(naming.LocalProject)
	s.settle()
	return s
}

func TestAProjectOpensOnItsHealthAndAFindingOnItsRows(t *testing.T) {
	s := inCents(t).openHealth()
	s.sees("1 of 2 tables needs a look", `"price" is 100 times what it was, in 3 of 4 changed rows`, "learning")
	s.keys(fyne.KeyReturn)
	assert.Len(t, s.rows(), 3)
	s.press("Show the whole write")
	assert.Len(t, s.rows(), 4)

	s.press("Undo this write")
	s.enter("prices")
	s.sees("verified the result", "225.00|2.25")
	s.shell.OpenProject(naming.LocalProject)
	s.settle()
	s.sees("Nothing found; 2 of 2 tables still learning")
}

func TestAcceptingAFindingIsAudited(t *testing.T) {
	s := inCents(t).openHealth()
	s.press("Accept…")
	s.enter("now in cents")
	s.sees("Accepted write", "Nothing found")
	assert.Equal(t, []string{audit.ActionAccept, "now in cents"}, []string{s.Log()[0].Action, s.Log()[0].Reason})
}

func TestTheWatchNotifiesTheDesktop(t *testing.T) {
	s := inCents(t).openHealth()
	want := fyne.NewNotification("Lookback", `Table prices needs a look: a change of unit in "price" (3 rows).`)
	test.AssertNotificationSent(t, want, func() {
		s.press("Watch…")
		s.tick("Tell me")
		s.press("Save")
		s.await("Table prices needs a look")
	})
}
