package reading

import (
	"context"

	"lookback/app/history"
	"lookback/engines"
	"lookback/engines/errs"
	"lookback/engines/say"
)

// LargeTransfer is the most rows that are fetched from a server for a diff without asking.
const LargeTransfer = 1_000_000

// LargeTransferError asks before many rows are fetched; see AllowLargeTransfers. Its code is ConfirmationRequired.
type LargeTransferError struct {
	Rows int64
	// Removed and Added are the server's counts of differing rows, if Counted.
	Removed, Added int64
	Counted        bool
}

func (e *LargeTransferError) Error() string { return e.Unwrap().Error() }

func (e *LargeTransferError) Unwrap() error {
	if e.Counted {
		return errs.New(errs.ConfirmationRequired, "the server counts %s removed and %s added rows, and listing them means fetching them all; agree to the transfer to go on",
			say.Number(e.Removed), say.Number(e.Added))
	}
	return errs.New(errs.ConfirmationRequired, "this means fetching %s from the server; agree to the transfer to go on", say.Rows(e.Rows))
}

type largeKey struct{}

// AllowLargeTransfers agrees to fetch any number of rows from a server. Without it, a diff that needs more than
// LargeTransfer rows gives a LargeTransferError.
func AllowLargeTransfers(ctx context.Context) context.Context {
	return context.WithValue(ctx, largeKey{}, true)
}

func checkTransfer(ctx context.Context, transfer LargeTransferError) error {
	if transfer.Rows > LargeTransfer && ctx.Value(largeKey{}) == nil {
		return &transfer
	}
	return nil
}

// CheckChangeTransfer asks before a large change set is fetched.
func CheckChangeTransfer(ctx context.Context, changes engines.ChangeSet) error {
	return checkTransfer(ctx, LargeTransferError{Rows: changes.Removed + changes.Added, Removed: changes.Removed, Added: changes.Added, Counted: true})
}

// CheckWholeTransfer asks before snapshots that are large, and not on this computer, are read whole.
func (r *Reader) CheckWholeTransfer(ctx context.Context, snapshots ...history.Snapshot) error {
	var transfer LargeTransferError
	for _, s := range snapshots {
		if err := r.Table.CheckInReach(s); err != nil {
			return err
		}
		if !s.OnDisk() {
			transfer.Rows += s.Rows
		}
	}
	return checkTransfer(ctx, transfer)
}
