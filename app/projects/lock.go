package projects

import (
	"context"
	"time"

	"lookback/app/audit"
	"lookback/app/guard"
	"lookback/app/naming"
	"lookback/app/team"
	"lookback/catalog"
	"lookback/engines/errs"
	"lookback/engines/say"
)

// Lock is who locked a project, when and why.
type Lock struct {
	Actor string `json:"actor"`
	// Computer is set for a lock from another workspace.
	Computer string    `json:"computer,omitempty"`
	Time     time.Time `json:"time"`
	Reason   string    `json:"reason"`
	// Description says all that in words.
	Description say.Sentence `json:"description"`
}

func describeLock(record catalog.Project) *Lock {
	description := team.DescribeLock(record)
	if description.IsZero() {
		return nil
	}
	lock := record.Lock
	return &Lock{Actor: lock.Actor, Computer: lock.Computer, Time: lock.Time, Reason: lock.Reason, Description: description}
}

// LockRequest asks for a project to be locked or unlocked.
type LockRequest struct {
	Project string
	Locked  bool
	Reason  string
	// Confirm is the project's name, which it takes to end somebody else's lock.
	Confirm string
}

// SetLock is Lock with no reason, and for one's own lock.
func (s *Service) SetLock(ctx context.Context, name string, locked bool) (Project, error) {
	return s.Lock(ctx, LockRequest{Project: name, Locked: locked})
}

// Lock locks or unlocks a project. Locking again never takes over somebody else's lock.
func (s *Service) Lock(ctx context.Context, request LockRequest) (Project, error) {
	if err := naming.CheckReason(request.Reason); err != nil {
		return Project{}, err
	}
	if !request.Locked {
		return s.unlock(ctx, request)
	}
	lock := catalog.Lock{Actor: audit.CallerOf(ctx).Actor, Time: s.Workspace.Now(), Reason: request.Reason}
	var kept say.Sentence
	project, err := s.edit(ctx, request.Project, audit.ActionLock, request.Reason, func(record *catalog.Project) (say.Sentence, error) {
		kept = say.Sentence{}
		if isLockedByAnother(ctx, *record) {
			kept = say.Text("It was already locked by %s, and that lock stays.", team.LockMaker(record.Lock).Name())
			return kept, nil
		}
		record.Locked = true
		record.Lock = lock
		return kept, nil
	})
	project.Notes = say.Distinct([]say.Sentence{kept, LockScope(project.Shared)})
	return project, err
}

func (s *Service) unlock(ctx context.Context, request LockRequest) (Project, error) {
	project, err := s.edit(ctx, request.Project, audit.ActionUnlock, request.Reason, func(record *catalog.Project) (detail say.Sentence, err error) {
		if isLockedByAnother(ctx, *record) {
			detail = say.Text("It ended the lock of %s.", team.LockMaker(record.Lock).Name())
		}
		err = checkLockConfirmed(ctx, *record, request.Confirm)
		record.Locked = false
		record.Lock = catalog.Lock{}
		return detail, err
	})
	if errs.Is(err, errs.ConfirmationRequired) {
		asked := guard.Request{Action: audit.ActionUnlock, Table: naming.TableRef{Project: request.Project}, Reason: request.Reason}
		return Project{}, s.Guard.Refuse(ctx, asked, err)
	}
	return project, err
}

func isLockedByAnother(ctx context.Context, record catalog.Project) bool {
	return record.Locked && team.LockMaker(record.Lock).IsAnother(ctx, record)
}

func checkLockConfirmed(ctx context.Context, record catalog.Project, confirm string) error {
	switch {
	case !isLockedByAnother(ctx, record):
		return nil
	case confirm != "":
		return naming.CheckConfirmation(confirm, record.Name)
	}
	whose := team.DescribeLock(record)
	if whose.IsZero() {
		whose = say.Text("locked by %s", team.LockMaker(record.Lock).Name())
	}
	return errs.New(errs.ConfirmationRequired, "project %q is %s; to end somebody else's lock, confirm with the name %q", record.Name, whose, record.Name)
}

// LockScope says whom a lock binds.
func LockScope(shared bool) say.Sentence {
	if shared {
		return say.Text("The lock binds everyone who uses Lookback, from this version on. Other SQL clients and older versions of Lookback can still change the tables.")
	}
	return say.Text("The lock binds this workspace only, not the server: other tools and other computers can still change the tables.")
}
