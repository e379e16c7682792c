package table

import (
	"slices"

	"lookback/app/browse"
	"lookback/app/change"
	"lookback/app/health"
	"lookback/app/history"
	"lookback/app/naming"
	"lookback/app/projects"
	"lookback/gui/actions"
)

func (p *Page) revertTo(snapshot history.Brief) {
	i := p.indexOf(snapshot.ID)
	actions.RevertOrRestore(p.Desk, actions.Subject{
		Table:       p.ref,
		Folder:      p.history.Folder,
		Snapshot:    snapshot,
		Offline:     p.history.Offline,
		Unreachable: p.history.Offline || p.project.Kind == projects.KindBundle || i >= 0 && p.onlyACopy(p.all[i]),
		Suspect:     p.suspect(i),
	})
}

// suspect is the write that somebody who goes back to the i-th snapshot most likely wants rid of, if it can be taken
// out alone and a revert would do otherwise.
func (p *Page) suspect(i int) *history.Brief {
	if !p.history.CanMend || i < 0 || i >= len(p.history.Snapshots) {
		return nil
	}
	if chosen := p.all[i]; isOpen(chosen) && chosen.BeforeID != "" {
		return &chosen.Brief
	}
	var writes []browse.Snapshot
	for _, s := range slices.Backward(p.all[:i]) {
		if notAWrite(s.Brief) == "" && s.TakenBack != browse.Wholly {
			writes = append(writes, s)
		}
	}
	if len(writes) < 2 {
		return nil
	}
	return &writes[max(0, slices.IndexFunc(writes, isOpen))].Brief
}

// isOpen is whether a write is flagged, and the table may still have its damage.
func isOpen(s browse.Snapshot) bool {
	if len(s.Findings) > 0 {
		return slices.ContainsFunc(s.Findings, func(f health.Finding) bool { return f.State == health.Open })
	}
	return len(s.Flags) > 0 && s.TakenBack != browse.Wholly
}

// recommend makes Undo this write the diff's main button where a revert would discard later writes too. The diff of a
// repair has none, since either would bring the damage back.
func (t *diffTab) recommend() {
	p, write := t.page, t.write()
	narrower := write != nil && p.history.CanMend && write.ID != p.all[0].WriteID
	repaired := slices.ContainsFunc(p.all, func(s browse.Snapshot) bool {
		return s.Repair != nil && (s.ID == t.wanted[1] || write != nil && s.ID == write.ID)
	})
	t.undoWrite.Main, t.revert.Main = new(narrower && !repaired), new(!narrower && !repaired)
}

// ShowResult follows a change that was made to a table, so that no tab goes on showing the damage.
func (p *Page) ShowResult(table naming.TableRef, made change.Change) {
	if table != p.ref {
		return
	}
	p.explorer.request.Snapshot = ""
	p.snapshots.list.Reset(p.snapshots.list.Rows())
	p.diff.wanted, p.diff.finding = [2]string{}, ""
	if made.SafetySnapshotID != "" {
		p.diff.wanted = [2]string{made.SafetySnapshotID, made.CurrentSnapshotID}
	}
}

// ShowDiff compares two snapshots.
func (p *Page) ShowDiff(from, to string) { p.diff.show(from, to) }
