package audit

import (
	"context"
	"slices"
	"strings"
	"time"

	"lookback/app/lists"
	"lookback/app/naming"
	"lookback/catalog"
	"lookback/engines/errs"
)

// Filter chooses entries. Its zero value chooses all.
type Filter struct {
	Project string
	Table   *naming.TableRef
	// Since and Until are both inclusive.
	Since, Until time.Time
	// UntilIsDay marks an Until that was given as a date, which takes in the whole of that day.
	UntilIsDay bool
	// Actor is matched against the actor, the OS user and the engine user, ignoring letter case.
	Actor  string
	Action string
	// Before, if set, keeps the entries with a lower ID, for paging.
	Before uint64
	// Limit of 0 means all.
	Limit int
}

func (f Filter) matches(entry Entry) bool {
	isActor := func(name string) bool { return strings.EqualFold(name, f.Actor) }
	return (f.Project == "" || entry.Project == f.Project) &&
		(f.Table == nil || entry.Table == f.Table.String() || entry.NewTable == f.Table.String()) &&
		f.covers(entry.Time) &&
		(f.Actor == "" || isActor(entry.Actor) || isActor(entry.OSUser) || isActor(entry.EngineUser)) &&
		(f.Action == "" || entry.Action == f.Action) &&
		(f.Before == 0 || entry.ID < f.Before)
}

func (f Filter) projects() []string {
	switch {
	case f.Table != nil:
		return []string{f.Table.Project}
	case f.Project != "":
		return []string{f.Project}
	}
	return nil
}

func (f Filter) covers(moment time.Time) bool {
	switch {
	case moment.Before(f.Since):
		return false
	case f.Until.IsZero():
		return true
	case f.UntilIsDay:
		return moment.Before(f.Until.AddDate(0, 0, 1))
	}
	return !moment.After(f.Until)
}

// Listing is some entries, newest first.
type Listing struct {
	Entries []Entry `json:"entries"`
	// More is whether the limit left older entries out.
	More bool `json:"more"`
}

// List lists the audit log, after settling what can be of the operations that have no outcome.
func (l *Log) List(ctx context.Context, filter Filter) (Listing, error) {
	filter.Action = strings.ReplaceAll(strings.ToLower(filter.Action), "-", "_")
	if filter.Action != "" && !slices.Contains(Actions, filter.Action) {
		return Listing{}, errs.New(errs.BadInput, "%q is not an action; use one of: %s", filter.Action, strings.Join(Actions, ", "))
	}
	if err := lists.CheckPage(filter.Limit); err != nil {
		return Listing{}, err
	}
	l.CatchUp(ctx, filter.projects()...)
	_ = l.Settle(ctx) // the log is still worth reading with a server down or a disk full
	return catalog.Read(ctx, l.Catalog, func(tx *catalog.Tx) Listing {
		listing := Listing{Entries: []Entry{}}
		for entry := range tx.AuditEntries() {
			if !filter.matches(entry) {
				continue
			}
			if filter.Limit > 0 && len(listing.Entries) == filter.Limit {
				listing.More = true
				break
			}
			listing.Entries = append(listing.Entries, entry)
		}
		return listing
	})
}
