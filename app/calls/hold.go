package calls

import (
	"context"

	"lookback/app"
	"lookback/app/keep"
	"lookback/app/naming"
)

func holdOperations() []*Operation {
	return []*Operation{
		define(Operation{
			Name: "create_snapshot", Route: "POST " + tablePath + "/snapshots", Title: "Create a snapshot", Effect: Adds,
			Description: "Holds a table's current data under a name, so that it does not expire. Use it before a risky load.",
		}, createSnapshot),
		define(Operation{
			Name: "hold_snapshot", Route: "POST " + tablePath + "/hold", Title: "Hold a snapshot", Effect: Adds,
			Description: "Keeps a snapshot and every later one until it is released. The reply says what protects it and what it costs in storage.",
		}, holdSnapshot),
		define(Operation{
			Name: "release_snapshot", Route: "POST " + tablePath + "/release", Title: "Release a snapshot", Effect: Destroys,
			Description: "Releases the hold with a label, or the holds on a snapshot. The next cleanup may then remove it for good, " +
				"so ask the person you work for first.",
		}, releaseSnapshot),
		define(Operation{
			Name: "release_safety_snapshots", Route: "POST " + projectPath + "/safety/release", Title: "Release old safety snapshots", Effect: Destroys,
			Description: "Releases the safety snapshots that this workspace's reverts and mends left in a project, and never a person's hold. " +
				"Call it with dry_run first, and show the person you work for the tables marked loses_undo.",
		}, releaseSafetySnapshots),
		define(Operation{
			Name: "list_checkpoints", Route: "GET " + projectPath + "/checkpoints", Title: "List checkpoints", List: "checkpoints",
			Description: "Lists a project's checkpoints, newest first. A name can be given to restore_project as its label.",
		}, listCheckpoints),
		define(Operation{
			Name: "create_checkpoint", Route: "POST " + projectPath + "/checkpoints", Title: "Create a checkpoint", Effect: Adds,
			Description: "Holds the current data of every table of a project under one name.",
		}, createCheckpoint),
		define(Operation{
			Name: "release_checkpoint", Route: "POST " + projectPath + "/checkpoints/release", Title: "Release a checkpoint", Effect: Destroys,
			Description: "Releases a checkpoint on every table. The next cleanup may then remove its snapshots for good, " +
				"so ask the person you work for first.",
		}, releaseCheckpoint),
	}
}

// Named is a name for a hold or a checkpoint.
type Named struct {
	Name string `json:"name" maxLength:"255" doc:"The name, which is unique in a table and cannot start with pre-revert_."`
	WithReason
}

func createSnapshot(ctx context.Context, a *app.App, in struct {
	OnTable
	Named
}) (keep.Held, error) {
	return a.Keep.Hold(ctx, keep.HoldRequest{Table: in.ref(), Snapshot: naming.Current, Name: in.Name, Reason: in.Reason})
}

func holdSnapshot(ctx context.Context, a *app.App, in struct {
	OnTable
	OfSnapshot
	Label string `json:"label,omitempty" maxLength:"255" doc:"The hold's name. Default: hold_ and the short id."`
	WithReason
}) (keep.Held, error) {
	return a.Keep.Hold(ctx, keep.HoldRequest{Table: in.ref(), Snapshot: in.Snapshot, Name: in.Label, Reason: in.Reason})
}

// EndingAHold confirms the release of somebody else's hold.
type EndingAHold struct {
	Confirm string `json:"confirm,omitempty" maxLength:"255" doc:"The hold's name, if somebody else made it. Give it only when the person you work for says so."`
}

func releaseSnapshot(ctx context.Context, a *app.App, in struct {
	OnTable
	OfSnapshot
	WithReason
	EndingAHold
}) (keep.Released, error) {
	return a.Keep.ReleaseHold(ctx, keep.ReleaseRequest{Table: in.ref(), Name: in.Snapshot, Reason: in.Reason, Confirm: in.Confirm})
}

func releaseSafetySnapshots(ctx context.Context, a *app.App, in struct {
	InProject
	OlderThan string `json:"older_than" maxLength:"255" doc:"Only those of changes made this long ago or more: an age such as 12h or 7d."`
	WithReason
	WithDryRun
}) (keep.SafetyRelease, error) {
	return a.Keep.ReleaseSafety(ctx, keep.SafetyRequest{Project: in.Project, OlderThan: in.OlderThan, DryRun: in.DryRun, Reason: in.Reason})
}

type checkpointPage struct {
	Checkpoints []keep.CheckpointSummary `json:"checkpoints"`
	More        bool                     `json:"more"`
}

func listCheckpoints(ctx context.Context, a *app.App, in struct {
	InProject
	ListPage
}) (page checkpointPage, err error) {
	checkpoints, err := a.Keep.Checkpoints(ctx, in.Project)
	page.Checkpoints, page.More = pageOf(checkpoints, in.ListPage)
	return page, err
}

func createCheckpoint(ctx context.Context, a *app.App, in struct {
	InProject
	Named
	Pull bool `json:"pull,omitempty" doc:"Also keep a copy of each held snapshot on this computer."`
}) (keep.Checkpoint, error) {
	return a.Keep.CreateCheckpoint(ctx, keep.CheckpointRequest{Project: in.Project, Name: in.Name, Pull: in.Pull, Reason: in.Reason})
}

func releaseCheckpoint(ctx context.Context, a *app.App, in struct {
	InProject
	Named
	EndingAHold
}) (keep.Checkpoint, error) {
	return a.Keep.ReleaseCheckpoint(ctx, keep.CheckpointRequest{Project: in.Project, Name: in.Name, Reason: in.Reason, Confirm: in.Confirm})
}
