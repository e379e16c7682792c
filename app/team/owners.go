package team

import (
	"context"

	"lookback/app/audit"
	"lookback/catalog"
	"lookback/engines/say"
)

// Maker is who made a hold or a lock. Owner and Computer are as in a catalog.Hold.
type Maker struct{ Actor, Owner, Computer string }

// IsAnother is whether the caller of ctx is somebody else. That is anyone in another workspace, since two computers'
// users can have one name, and in a shared project also another user, token or AI client of this one.
func (m Maker) IsAnother(ctx context.Context, project catalog.Project) bool {
	return m.Owner != "" || project.Shared && m.Actor != "" && m.Actor != audit.CallerOf(ctx).Actor
}

// Name is how a message names the maker.
func (m Maker) Name() say.Sentence {
	switch {
	case m.Actor == "" && m.Computer == "":
		return say.Text("somebody else")
	case m.Actor == "":
		return say.Text("somebody on %s", m.Computer)
	case m.Computer == "":
		return say.Verbatim(m.Actor)
	}
	return say.Text("%s on %s", m.Actor, m.Computer)
}

// LockMaker is who locked a project.
func LockMaker(lock catalog.Lock) Maker {
	return Maker{Actor: lock.Actor, Owner: lock.Owner, Computer: lock.Computer}
}

// DescribeLock says who locked a project, when and why. It is zero where that is not known.
func DescribeLock(project catalog.Project) say.Sentence {
	lock := project.Lock
	switch {
	case !project.Locked || lock.Time.IsZero():
		return say.Sentence{}
	case lock.Reason == "":
		return say.Text("locked by %s since %s", LockMaker(lock).Name(), say.When(lock.Time))
	}
	return say.Text("locked by %s since %s, for the reason %q", LockMaker(lock).Name(), say.When(lock.Time), lock.Reason)
}
