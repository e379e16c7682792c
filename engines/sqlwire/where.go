package sqlwire

import (
	"fmt"
	"math/big"
	"strconv"
	"strings"
	"time"
	"unicode"

	"lookback/engines"
)

const never = "1 = 0"

// Matching narrows a source to the rows that match every filter and one of the keys.
func (s Source) Matching(filters []engines.Filter, keys *engines.KeySet) (Source, error) {
	var tests []string
	if s.Only != "" {
		tests = append(tests, s.Only)
	}
	for _, filter := range filters {
		test, err := filter.Condition(s.Columns(), func(position int, bound engines.Filter) string {
			return s.Fields[position].test(bound.Op, bound.Value)
		})
		if err != nil {
			return s, err
		}
		tests = append(tests, test)
	}
	if keys != nil {
		test, err := s.keyTest(keys)
		if err != nil {
			return s, err
		}
		tests = append(tests, test)
	}
	s.Only = strings.Join(tests, " AND ")
	return s, nil
}

// cast gives text in SQL the type that the field is compared as.
func (f Field) cast(text string) string {
	if f.Cast == "" {
		return text
	}
	return "CAST(" + text + " AS " + f.Cast + ")"
}

func (f Field) test(op engines.Op, value string) string {
	switch op {
	case engines.IsNull:
		return f.Quoted + " IS NULL"
	case engines.IsNotNull:
		return f.Quoted + " IS NOT NULL"
	case engines.Contains:
		if f.Kind() == engines.KindBinary {
			value = blobHex(value)
		}
		return fmt.Sprintf("instr(%s, %s) > 0", lower(f.Text, value), lower(String(value), value))
	}

	// A value that the column's type cannot hold would be rounded by the server, and match the wrong rows.
	value, place := f.nearest(value)
	upTo := op == engines.Less || op == engines.AtMost
	switch {
	case place == exactly:
	case op == engines.Equal:
		return never
	case op == engines.NotEqual, place == aboveAll && upTo, place == belowAll && !upTo:
		return f.Quoted + " IS NOT NULL"
	case place != justAbove:
		return never
	case upTo:
		op = engines.AtMost
	default:
		op = engines.Greater
	}
	compared := f.Compare
	if f.CompareFar != "" && isFar(value) {
		compared = f.CompareFar
	}
	return compared + " " + string(op) + " " + f.cast(String(value))
}

func isFar(value string) bool {
	moment, _ := engines.ParseTime(value, time.UTC)
	return moment.Year() < 1678 || moment.Year() > 2261
}

// lower puts SQL text in lower case, as far as finding a value in it takes. A server may know only ASCII's letters,
// so the value's others are replaced one by one.
func lower(text, value string) string {
	text = "lower(" + text + ")"
	replaced := map[rune]bool{}
	for _, letter := range value {
		small := unicode.ToLower(unicode.ToUpper(letter))
		if small <= unicode.MaxASCII || replaced[small] {
			continue
		}
		replaced[small] = true
		for form := unicode.SimpleFold(small); form != small; form = unicode.SimpleFold(form) {
			text = fmt.Sprintf("replace(%s, '%c', '%c')", text, form, small)
		}
	}
	return text
}

// placing is where a filter's value lies against the nearest one that a column can hold.
type placing int

const (
	exactly placing = iota
	justAbove
	aboveAll
	belowAll
)

// nearest gives the greatest value of the field's type that is not above a bound filter's.
func (f Field) nearest(value string) (string, placing) {
	switch f.Kind() {
	case engines.KindInteger, engines.KindDecimal:
		return nearestNumber(f.Type, value)
	case engines.KindFloat:
		number, _ := strconv.ParseFloat(value, 64)
		return strings.TrimPrefix(strconv.FormatFloat(number, 'g', -1, 64), "+"), exactly
	case engines.KindBinary:
		return blobHex(value), exactly
	case engines.KindDate:
		return nearestTime(value, 24*time.Hour, time.DateOnly)
	case engines.KindTimestamp:
		return nearestTime(value, time.Microsecond, "2006-01-02 15:04:05.000000")
	}
	return value, exactly
}

func nearestTime(value string, step time.Duration, layout string) (string, placing) {
	moment, _ := engines.ParseTime(value, time.UTC)
	floor := moment.Truncate(step)
	if floor.Equal(moment) {
		return floor.Format(layout), exactly
	}
	return floor.Format(layout), justAbove
}

var integerBits = map[string]uint{"TINYINT": 8, "SMALLINT": 16, "INTEGER": 32, "BIGINT": 64, "HUGEINT": 128}

func nearestNumber(columnType, value string) (string, placing) {
	powerOfTen := func(n int) *big.Int { return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil) }
	// The type holds the whole numbers of units from least up to, but not including, end.
	var precision, scale int
	least, end := new(big.Int), big.NewInt(1)
	if _, err := fmt.Sscanf(columnType, "DECIMAL(%d,%d)", &precision, &scale); err == nil {
		end = powerOfTen(precision)
		least.Sub(big.NewInt(1), end)
	} else if signed, unsigned := strings.CutPrefix(columnType, "U"); unsigned {
		end.Lsh(end, integerBits[signed])
	} else {
		least.Neg(end.Lsh(end, integerBits[signed]-1))
	}

	number, _ := new(big.Rat).SetString(value)
	number.Mul(number, new(big.Rat).SetInt(powerOfTen(scale)))
	units := new(big.Int).Div(number.Num(), number.Denom())
	text := new(big.Rat).SetFrac(units, powerOfTen(scale)).FloatString(scale)
	switch {
	case units.Cmp(end) >= 0:
		return text, aboveAll
	case units.Cmp(least) < 0:
		return text, belowAll
	case !number.IsInt():
		return text, justAbove
	}
	return text, exactly
}
