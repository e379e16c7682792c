package browse

import (
	"context"

	"lookback/engines"
	"lookback/engines/errs"
	"lookback/preview/duck"
)

// CommonValues is how many of a column's commonest values are listed.
const CommonValues = 100

// Commonest is a column's most frequent values, in that order.
type Commonest struct {
	Values []engines.ValueCount
	// OtherRows counts those whose value is not listed.
	OtherRows int64
}

// Commonest counts the values of a column in the view's rows. A server does that itself where it can.
func (v *View) Commonest(ctx context.Context, column string) (Commonest, error) {
	values, err := sumUp(ctx, v, column,
		func(server engines.Summariser, of engines.ColumnOf) ([]engines.ValueCount, error) {
			return server.Commonest(ctx, of, CommonValues)
		},
		func(work *duck.Work, rows duck.Relation) ([]engines.ValueCount, error) {
			return work.Commonest(ctx, rows, CommonValues)
		})
	common := Commonest{Values: values}
	if len(values) == CommonValues {
		common.OtherRows = v.TotalRows
		for _, value := range values {
			common.OtherRows -= value.Rows
		}
	}
	return common, err
}

// sumUp works something out from one column of a view: there, on its server, or else here, from the rows.
func sumUp[T any](ctx context.Context, v *View, column string,
	there func(engines.Summariser, engines.ColumnOf) (T, error), here func(*duck.Work, duck.Relation) (T, error),
) (result T, err error) {
	position, err := engines.FindColumn(v.Columns, column)
	if err != nil {
		return result, err
	}
	if server, can := v.table.Source.Engine.(engines.Summariser); can && v.version == nil {
		result, err = there(server, engines.ColumnOf{At: v.ref, Filters: v.query.Filters, Column: column})
		if !errs.Is(err, errs.Unsupported) {
			return result, err
		}
	}
	work, err := v.table.Store.DB().Begin()
	if err != nil {
		return result, err
	}
	defer work.Close()
	rows, err := v.Bag(ctx, work)
	if err != nil {
		return result, err
	}
	return here(work, rows.OneColumn(position))
}
