package sqlwire

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"lookback/engines"
	"lookback/engines/errs"
)

func (r Reader) columnOf(ctx context.Context, of engines.ColumnOf) (field Field, rows string, err error) {
	source, err := r.resolve(ctx, of.At)
	if err != nil {
		return field, "", err
	}
	position, err := engines.FindColumn(source.Columns(), of.Column)
	if err != nil {
		return field, "", err
	}
	source, err = source.Matching(of.Filters, nil)
	return source.Fields[position], source.Rows(), err
}

func cannotSumUp(field Field) error {
	return errs.New(errs.Unsupported, "the server cannot sum up column %q; pull the snapshot, and use its copy", field.Name)
}

// Commonest is for engines.Summariser.
func (r Reader) Commonest(ctx context.Context, of engines.ColumnOf, limit int) ([]engines.ValueCount, error) {
	field, from, err := r.columnOf(ctx, of)
	if err != nil {
		return nil, err
	}
	if field.Ungroupable {
		return nil, cannotSumUp(field)
	}
	statement := fmt.Sprintf("SELECT %[1]s, COUNT(*) AS %[2]s FROM (SELECT %[3]s AS %[1]s FROM %[4]s) AS chosen GROUP BY %[1]s ORDER BY %[2]s DESC, %[1]s ASC NULLS LAST LIMIT %[5]d",
		Alias(0), Alias(1), field.Read, from, limit)
	rows, err := r.pool.stream(ctx, statement, []Field{field})
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var counts []engines.ValueCount
	for rows.Next() {
		counts = append(counts, engines.ValueCount{Value: rows.Row()[0], Rows: Int(rows.Row()[1])})
	}
	return counts, rows.Err()
}

// summedDigits leaves room in a DECIMAL(38) for ten thousand million rows.
const summedDigits = 28

// Total is for engines.Summariser. A server's own sum of whole numbers can wrap around, so they are added as decimals.
func (r Reader) Total(ctx context.Context, of engines.ColumnOf, exact bool) (string, error) {
	field, from, err := r.columnOf(ctx, of)
	if err != nil {
		return "", err
	}
	var precision, scale int
	_, _ = fmt.Sscanf(field.Type, "DECIMAL(%d,%d)", &precision, &scale) // any other type leaves both at 0
	isSmallInteger := field.Kind() == engines.KindInteger && slices.Contains([]uint{8, 16, 32, 64}, integerBits[strings.TrimPrefix(field.Type, "U")])
	addedAs := fmt.Sprintf("DECIMAL(38,%d)", scale)
	switch {
	case isSmallInteger, precision > 0 && precision <= summedDigits:
	case exact:
		return "", cannotSumUp(field)
	default:
		addedAs = "DOUBLE"
	}
	result, err := r.pool.Query(ctx, fmt.Sprintf("SELECT SUM(CAST(%s AS %s)) FROM %s", field.Quoted, addedAs, from))
	return cmp.Or(result.First().Text, "0"), err
}
