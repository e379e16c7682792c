package sqlwire

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"lookback/engines"
	"lookback/engines/errs"
)

var _ engines.Comparer = Reader{}

func (r Reader) reader() Reader { return r }

// Compare has the server net one table against another, and counts what is left.
func (r Reader) Compare(ctx context.Context, other engines.Engine, comparison engines.Comparison) (engines.ChangeSet, error) {
	// Another account may be shown other rows, or masked values.
	beside, isServer := other.(interface{ reader() Reader })
	if !isServer || !r.pool.isSameAccount(beside.reader().pool) {
		return engines.ChangeSet{}, errs.New(errs.Unsupported, "the tables are not read with one account on one server")
	}
	before, err := r.compared(ctx, comparison.Before)
	if err != nil {
		return engines.ChangeSet{}, err
	}
	after, err := beside.reader().compared(ctx, comparison.After)
	if err != nil {
		return engines.ChangeSet{}, err
	}
	before, after, ignore, err := lineUp(before, after, comparison)
	if err != nil {
		return engines.ChangeSet{}, err
	}
	read := sides{before: before, after: after}
	read.had, read.has, err = countBoth(ctx, r.pool, before, after)
	if err != nil {
		return engines.ChangeSet{}, err
	}
	return r.net(ctx, read, ignore)
}

func (p *Pool) isSameAccount(other *Pool) bool {
	return p.address.Host == other.address.Host && p.address.User == other.address.User && reflect.TypeOf(p.dialect) == reflect.TypeOf(other.dialect)
}

func (r Reader) compared(ctx context.Context, side engines.Compared) (Source, error) {
	source, err := r.resolve(ctx, side.At)
	if err != nil {
		return source, err
	}
	if !slices.Equal(source.Columns(), side.Columns) {
		return source, errs.New(errs.ColumnsChanged, "the columns of %q changed while it was read; try again", side.At.Table)
	}
	return source.Matching(side.Filters, nil)
}

// lineUp gives two sources the same fields in the same order, named by their positions, and lists those not to compare.
func lineUp(before, after Source, comparison engines.Comparison) (_, _ Source, ignore []string, err error) {
	var earlier, later []Field
	for i, pair := range comparison.Columns {
		var a, b Field
		switch {
		case pair.Before < 0:
			b = after.Fields[pair.After]
			a = b.absent()
		case pair.After < 0:
			a = before.Fields[pair.Before]
			b = a.absent()
		default:
			a, b = inOneType(before.Fields[pair.Before], after.Fields[pair.After])
		}
		if a.Ungroupable || b.Ungroupable || !a.isReadLike(b) {
			return before, after, nil, errs.New(errs.Unsupported, "the server cannot compare the column %q", b.Name)
		}
		a.Name, b.Name = Alias(i), Alias(i)
		earlier, later = append(earlier, a), append(later, b)
		if pair.Before < 0 || pair.After < 0 || slices.Contains(comparison.Ignore, i) {
			ignore = append(ignore, Alias(i))
		}
	}
	before.Fields, after.Fields = earlier, later
	return before, after, ignore, nil
}

// absent is the field on a side that lacks it.
func (f Field) absent() Field {
	f.Read = "NULL"
	return f
}

// isReadLike is whether the server gives equal values of two fields in the same way.
func (f Field) isReadLike(other Field) bool {
	if f.Read == "NULL" || other.Read == "NULL" {
		return true
	}
	hasOwnSpelling := f.Decode != nil || other.Decode != nil || f.Kind() == engines.KindNested
	return f.Type == other.Type && (!hasOwnSpelling || f.Native == other.Native)
}

// inOneType reads exact numbers of two types as a decimal that holds both, if there is one.
func inOneType(a, b Field) (_, _ Field) {
	const mostDigits = 38
	whole, decimals := 0, 0
	for _, f := range []Field{a, b} {
		var precision, scale int
		if _, err := fmt.Sscanf(f.Type, "DECIMAL(%d,%d)", &precision, &scale); err != nil {
			precision = integerDigits[integerBits[strings.TrimPrefix(f.Type, "U")]]
		}
		if precision == 0 {
			return a, b
		}
		whole, decimals = max(whole, precision-scale), max(decimals, scale)
	}
	if a.Type == b.Type || whole+decimals > mostDigits {
		return a, b
	}
	for _, f := range []*Field{&a, &b} {
		f.Type = fmt.Sprintf("DECIMAL(%d,%d)", whole+decimals, decimals)
		f.Read = "CAST(CAST(" + f.Quoted + " AS " + f.Type + ") AS STRING)"
	}
	return a, b
}

// integerDigits is by bits.
var integerDigits = map[uint]int{8: 3, 16: 5, 32: 10, 64: 20}
