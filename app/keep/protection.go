package keep

import (
	"context"
	"maps"
	"slices"
	"time"

	"lookback/app/audit"
	"lookback/app/history"
	"lookback/app/naming"
	"lookback/app/retention"
	"lookback/app/team"
	"lookback/catalog"
	"lookback/engines"
	"lookback/engines/say"
)

// lapseWarning is how long before a protection lapses the steward is told.
const lapseWarning = 7 * retention.Day

// Protection is what really keeps a snapshot from expiry.
type Protection string

// The protections.
const (
	ProtectedLocally     Protection = "local"
	ProtectedByTag       Protection = "tag"
	ProtectedByRetention Protection = "retention"
	ProtectedByCopy      Protection = "copy"
	NotProtected         Protection = "none"
)

// Hold is a name on a snapshot: a person's hold, or the mark of a safety snapshot.
type Hold struct {
	Name       string `json:"name"`
	SnapshotID string `json:"snapshot_id"`
	Safety     bool   `json:"safety"`
	Checkpoint bool   `json:"checkpoint,omitempty"`
	// Actor is who made it. It is empty for a tag made outside this workspace and its team.
	Actor string `json:"actor,omitempty"`
	// Computer is set for one that a colleague made in another workspace.
	Computer   string     `json:"computer,omitempty"`
	Protection Protection `json:"protection"`
	// Until is when the protection lapses, if it does.
	Until time.Time `json:"until,omitzero"`
	// Lapsing is whether that is less than a week away.
	Lapsing bool `json:"lapsing,omitempty"`
	// Lost is whether a person's hold no longer protects its snapshot.
	Lost bool `json:"lost,omitempty"`
	// Description says all that in words.
	Description say.Sentence `json:"description"`

	// Record is nil for a tag made outside this workspace and its team.
	Record *catalog.Hold `json:"-"`
	// Pinned is whether the engine has a pin of this name.
	Pinned      bool         `json:"-"`
	LostBecause say.Sentence `json:"-"`
}

// Held is whether this is a person's hold, and in force.
func (h Hold) Held() bool { return !h.Safety && !h.Lost }

func (h *Hold) adopt(record catalog.Hold) {
	h.Record = &record
	h.Checkpoint = record.Checkpoint
	h.Actor = record.Actor
	h.Computer = record.Computer
}

// Maker is who made it.
func (h Hold) Maker() team.Maker {
	if h.Record == nil {
		return team.Maker{}
	}
	return team.Maker{Actor: h.Actor, Owner: h.Record.Owner, Computer: h.Computer}
}

func (h *Hold) protect(by Protection, description say.Sentence) {
	h.Protection = by
	h.Description = description
}

func (h *Hold) lose(why say.Sentence) {
	h.protect(NotProtected, say.Text("Lost: %s.", why))
	h.Lost = !h.Safety
	h.LostBecause = why
}

// Holds checks what protects each of a table's named snapshots now, and records the holds that were lost since the
// last look.
func Holds(ctx context.Context, t *history.Table) (holds []Hold, err error) {
	records, pins, err := t.Names(ctx)
	if err != nil {
		return nil, err
	}
	whole, err := wholeOnDisk(ctx, t, records, pins)
	if err != nil {
		return nil, err
	}
	for _, pin := range pins {
		hold := pinnedHold(t, pin)
		isWhole, onDisk := whole[pin.Snapshot]
		if t.Source.IsLocal() && onDisk && !isWhole {
			hold.lose(say.Text("its stored files are damaged or missing"))
		}
		i := slices.IndexFunc(records, func(record catalog.Hold) bool { return record.Name == pin.Name && record.Snapshot == pin.Snapshot })
		if i >= 0 {
			hold.adopt(records[i])
			records = slices.Delete(records, i, i+1)
		}
		holds = append(holds, hold)
	}
	for _, record := range records {
		hold, err := unpinnedHold(ctx, t, record, whole[record.Snapshot])
		if err != nil {
			return nil, err
		}
		holds = append(holds, hold)
	}
	soon := t.Now().Add(lapseWarning)
	for i, hold := range holds {
		holds[i].Lapsing = hold.Held() && !hold.Until.IsZero() && hold.Until.Before(soon)
		if hold.Computer != "" {
			holds[i].Description = say.Join(" ", say.Text("Made by %s.", hold.Maker().Name()), hold.Description)
		}
	}
	return holds, tellOfHolds(ctx, t, holds)
}

// wholeOnDisk says of each named snapshot that is on this computer, itself or as an exact copy, whether its files are
// all there.
func wholeOnDisk(ctx context.Context, t *history.Table, records []catalog.Hold, pins []engines.Pin) (map[string]bool, error) {
	if len(records)+len(pins) == 0 {
		return nil, nil
	}
	versions := map[string]string{}
	findVersions := func(tx *catalog.Tx) []string {
		for _, record := range records {
			kept, found := tx.Copy(record.HistoryID, record.Snapshot)
			if found && len(kept.Inexact) == 0 {
				versions[record.Snapshot] = kept.Version
			}
		}
		for _, pin := range pins {
			pinned, _ := tx.Snapshot(t.Record.HistoryID, pin.Snapshot)
			if pinned.Version != "" {
				versions[pinned.ID] = pinned.Version
			}
		}
		return slices.Collect(maps.Values(versions))
	}
	incomplete, err := t.Store.Incomplete(ctx, func() ([]string, error) { return catalog.Read(ctx, t.Catalog, findVersions) })
	whole := map[string]bool{}
	for id, version := range versions {
		whole[id] = !incomplete[version]
	}
	return whole, err
}

func pinnedHold(t *history.Table, pin engines.Pin) Hold {
	hold := Hold{Name: pin.Name, SnapshotID: pin.Snapshot, Safety: naming.IsSafety(pin.Name), Until: pin.Until.UTC(), Pinned: true}
	switch {
	case t.Source.Project.Bundle:
		hold.protect(ProtectedByCopy, say.Text("A label that came with the bundle. It holds nothing on the computer that made it."))
	case t.Source.IsLocal():
		hold.protect(ProtectedLocally, say.Text("Kept in this workspace until it is released."))
	case pin.Until.IsZero():
		hold.protect(ProtectedByTag, say.Text("A tag on the server. It saves only this snapshot from other tools' cleanups."))
	default:
		hold.protect(ProtectedByTag, say.Text("A tag on the server, until %s. It saves only this snapshot from other tools' cleanups.", say.When(pin.Until)))
	}
	return hold
}

// unpinnedHold works out what, if anything, protects a recorded hold that has no pin.
func unpinnedHold(ctx context.Context, t *history.Table, record catalog.Hold, exactCopy bool) (Hold, error) {
	hold := Hold{Name: record.Name, SnapshotID: record.Snapshot, Safety: naming.IsSafety(record.Name)}
	hold.adopt(record)
	switch {
	case hold.Safety:
		hold.protect(NotProtected, say.Text("Not pinned: it expires like any other snapshot."))
		return hold, nil
	case !t.HasHistory(record.HistoryID):
		hold.lose(record.Lost)
		return hold, nil
	case record.Snapshot == "" && t.Source.Project.Shared:
		hold.protect(ProtectedLocally, say.Text("The table had never been written, so going back to this checkpoint empties it."))
		return hold, nil
	case record.Snapshot == "":
		hold.protect(ProtectedLocally, say.Text("The table had never been written, so going back to this checkpoint empties it. Only this workspace knows that."))
		return hold, nil
	}
	until, whyNot, err := retainedUntil(ctx, t, record)
	switch {
	case err != nil:
	case whyNot.IsZero():
		hold.Until = until
		hold.protect(ProtectedByRetention,
			say.Text("The table's retention on the server was raised, which keeps this snapshot until at least %s. Only a copy lasts longer.", say.When(until)))
	case exactCopy:
		hold.protect(ProtectedByCopy, say.Text("Only an exact copy on this computer keeps it: %s.", whyNot))
	default:
		hold.lose(whyNot)
	}
	return hold, err
}

// tellOfHolds tells of every hold that lost its protection or soon will. What was last seen of a server proves nothing new.
func tellOfHolds(ctx context.Context, t *history.Table, holds []Hold) error {
	hasNews := func(hold Hold) bool {
		changed := hold.Record != nil && hold.Lost == hold.Record.Lost.IsZero()
		return changed || hold.Lapsing || hold.Protection == ProtectedByCopy
	}
	if t.Source.IsOffline() || !slices.ContainsFunc(holds, hasNews) {
		return nil
	}
	if t.Source.Project.Shared {
		// A colleague may have released a hold since the shared state was read.
		if _, err := t.Team.Read(ctx, t.Source); err != nil {
			return nil
		}
	}
	return t.Catalog.UpdateCache(ctx, func(tx *catalog.Tx) error {
		for _, hold := range holds {
			tellOfHold(tx, t, hold)
		}
		return nil
	})
}

func tellOfHold(tx *catalog.Tx, t *history.Table, hold Hold) {
	table := t.Ref()
	about := t.Record.HistoryID + hold.Name + hold.SnapshotID
	if hold.Lapsing {
		t.Audit.NotifyOnce(tx, audit.NoticeLapsing, table, about,
			say.Text("The protection of hold %q on table %s lapses on %s. Pull a copy to keep the snapshot for longer.", hold.Name, table, say.When(hold.Until)))
	}
	if hold.Record == nil {
		return
	}
	record, stillThere := tx.Hold(table.Project, table.Name, hold.Name)
	switch {
	case !stillThere || !record.CreatedAt.Equal(hold.Record.CreatedAt):
	case hold.Lost && record.Lost.IsZero():
		record.Lost = hold.LostBecause
		tx.PutHold(table.Project, table.Name, record)
		t.Audit.Noticed(tx, audit.Elsewhere{Action: audit.ActionHoldLost, Table: table, SnapshotID: hold.SnapshotID, Message: LostMessage(table, hold)})
	case !hold.Lost && !record.Lost.IsZero():
		record.Lost = say.Sentence{}
		tx.PutHold(table.Project, table.Name, record)
	case hold.Protection == ProtectedByCopy:
		t.Audit.NotifyOnce(tx, audit.NoticeLapsing, table, about+string(hold.Protection),
			say.Text("The server no longer protects hold %q on table %s. Only its copy on this computer does.", hold.Name, table))
	}
}

// LostMessage says that a hold was lost, and why.
func LostMessage(table naming.TableRef, hold Hold) say.Sentence {
	return say.Text("Hold %q on table %s was lost: %s.", hold.Name, table, hold.LostBecause)
}
