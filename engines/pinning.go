package engines

import "context"

// PinningReverter is an engine that can pin the snapshot which a revert leaves, in the revert's own commit.
type PinningReverter interface {
	// RevertAndPin is JointReverter's RevertTogether. A table gets its pin if it is reverted, and only then.
	RevertAndPin(ctx context.Context, requests ...PinnedRevert) ([]Written, error)
	// CommitsTogether is whether this server takes more than one request at a time.
	CommitsTogether(ctx context.Context) (bool, error)
}

// PinnedRevert is a Revert, and the name of a new pin for its Expect. An empty name asks for none.
type PinnedRevert struct {
	Revert
	Pin string
}
