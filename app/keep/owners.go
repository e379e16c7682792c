package keep

import (
	"context"
	"errors"

	"lookback/app/lists"
	"lookback/catalog"
	"lookback/engines/errs"
	"lookback/engines/say"
)

// recorded is a hold as its record has it, with no look at what protects it.
func recorded(record catalog.Hold) Hold {
	hold := Hold{Name: record.Name, SnapshotID: record.Snapshot}
	hold.adopt(record)
	return hold
}

// isAnothers is whether somebody other than the caller made the hold. In a shared project, that goes for any other tool's tag.
func (h Hold) isAnothers(ctx context.Context, project catalog.Project) bool {
	return h.Record == nil && project.Shared || h.Maker().IsAnother(ctx, project)
}

// whose is what the audit log says of releasing the hold.
func (h Hold) whose(ctx context.Context, project catalog.Project) say.Sentence {
	if !h.isAnothers(ctx, project) {
		return say.Sentence{}
	}
	return say.Text("Made by %s.", h.Maker().Name())
}

// nameToTypeError is a refusal to release a hold, with its name.
type nameToTypeError struct {
	error
	name string
}

func (e nameToTypeError) Unwrap() error { return e.error }

// NameToType gives the name of the hold that a release was refused for, since it is somebody else's.
func NameToType(refusal error) (name string, isAsked bool) {
	var asked nameToTypeError
	isAsked = errors.As(refusal, &asked)
	return asked.name, isAsked
}

func (h Hold) checkConfirmed(ctx context.Context, project catalog.Project, confirm string) error {
	if confirm == h.Name || !h.isAnothers(ctx, project) {
		return nil
	}
	refusal := errs.New(errs.ConfirmationRequired, "hold %q was made by %s, so nothing was released; to release it, confirm with the name %q", h.Name, h.Maker().Name(), h.Name)
	return nameToTypeError{error: refusal, name: h.Name}
}

// confirmed keeps the holds that are the caller's own, or whose name was typed. One name never ends two people's holds.
func confirmed(ctx context.Context, project catalog.Project, holds []Hold, confirm string) ([]Hold, error) {
	allowed := lists.Where(holds, func(hold Hold) bool { return hold.checkConfirmed(ctx, project, confirm) == nil })
	if len(allowed) == 0 {
		return nil, holds[0].checkConfirmed(ctx, project, confirm)
	}
	return allowed, nil
}
