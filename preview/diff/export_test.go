package diff

// InRanges has whole tables joined at most so many rows at a time, planned from one row in every stride.
func (o Options) InRanges(rows, stride int64) Options {
	o.limits = rangeLimits{rows: rows, stride: stride}
	return o
}

// CancelledInJoin is whether a new diff did without digests.
func (d *Diff) CancelledInJoin() bool { return !d.kept }
