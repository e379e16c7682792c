package duck

import "context"

// Sides are two snapshots, read in place from their files, without the rows of the files that they share.
type Sides struct {
	// The fields within a nested column may go by the other side's names. Its Native is then the type that it had.
	Before, After Bag
	// First gives some rows of each whole snapshot, with the same columns.
	First func(ctx context.Context, limit int64) (before, after Relation, err error)
	// Release gives up the files. It is set also beside an error.
	Release func()
}

// Allow is asked before any file is fetched, with the most rows that the sides can have.
type Allow func(rows int64, sameColumns bool) error
