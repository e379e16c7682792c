package grid

import "lookback/engines"

// NextSort is what a click on a header does: it goes from unsorted to ascending to descending, and round again.
func NextSort(sort engines.Sort, column string) engines.Sort {
	switch {
	case sort.Column != column:
		return engines.Sort{Column: column}
	case sort.Descending:
		return engines.Sort{}
	}
	return engines.Sort{Column: column, Descending: true}
}
