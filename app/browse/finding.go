package browse

import (
	"context"

	"lookback/app/health"
	"lookback/app/history"
	"lookback/app/reading"
	"lookback/engines/errs"
	"lookback/preview/diff"
)

// takeFinding aims a request at the write of its finding, if it has one.
func (request *DiffRequest) takeFinding(ctx context.Context, t *history.Table) (*health.Finding, error) {
	if request.Finding == "" {
		return nil, nil
	}
	finding, err := health.FindFinding(ctx, t, request.Finding)
	if err != nil {
		return nil, err
	}
	if request.From != "" || request.To != "" {
		return nil, errs.New(errs.BadInput, "a finding has its own two snapshots; name either it or them")
	}
	request.To = finding.SnapshotID
	// The finding's numbers are those of a diff on the key that it was found with.
	if len(request.Key) == 0 && !request.NoKey && len(t.Record.Key) == 0 {
		request.Key, request.NoKey = finding.Key, len(finding.Key) == 0
	}
	return &finding, nil
}

// compare diffs two snapshots, or with a finding just the rows that show it.
func compare(ctx context.Context, r *reading.Reader, from, to history.Snapshot, options diff.Options, finding *health.Finding) (*diff.Diff, error) {
	whole, err := r.Compare(ctx, from, to, options)
	if err != nil || finding == nil || finding.Evidence.Change == "" {
		return whole, err
	}
	evidence := finding.Evidence
	filter := diff.Filter{Changes: []diff.Change{evidence.Change}}
	if evidence.Change == diff.Changed && finding.Column != "" {
		filter.Column = &finding.Column
	}
	// Rows that were paired by their looks alone are removed and added ones in a diff.
	if rows, err := whole.Count(filter); rows == 0 || err != nil {
		return whole, nil
	}
	before, after, err := whole.Sides(ctx, filter)
	if err != nil {
		return nil, err
	}
	switch {
	case evidence.Repeats:
		after, err = r.Repeating(ctx, whole, to, after)
	case evidence.Sign != nil && evidence.Change == diff.Added:
		after, err = evidence.Sign.Keep(after, finding.Column)
	case evidence.Sign != nil && evidence.Change == diff.Removed:
		before, err = evidence.Sign.Keep(before, finding.Column)
	}
	if err != nil {
		return nil, err
	}
	options.Key, options.NoKey = whole.Key, len(whole.Key) == 0
	part, err := diff.Compare(ctx, r.Work, diff.Input{Before: before, After: after}, options)
	if err != nil {
		return nil, err
	}
	part.KeySource, part.Unchanged = whole.KeySource, whole.Unchanged
	part.WithinTolerance, part.CaseOnly, part.Terms = whole.WithinTolerance, whole.CaseOnly, whole.Terms
	return part, nil
}
