package readfile

import (
	"math/big"
	"strings"

	"lookback/engines"
	"lookback/preview/duck"
)

const (
	textType  = "VARCHAR"
	maxDigits = 38
)

// kind is what every value of the column is, under some reading. Numbers are KindDecimal and dates KindDate.
func (p *profile) kind() engines.Kind {
	switch p.values {
	case 0:
		return engines.KindText
	case p.mostNumbers():
		return engines.KindDecimal
	case p.mostDates():
		return engines.KindDate
	case p.booleans:
		return engines.KindBoolean
	case p.nested:
		return engines.KindJSON
	}
	return engines.KindText
}

func (p *profile) mostNumbers() int64 { return max(p.numbers[point].count, p.numbers[comma].count) }

func (p *profile) mostDates() int64 {
	return max(p.dates[dayFirst].count, p.dates[monthFirst].count, p.dates[yearFirst].count)
}

// integerRange gives the bounds of an integer type. BIGNUM has none.
func integerRange(typ string) (low, high *big.Int) {
	bits := map[string]uint{"TINYINT": 8, "SMALLINT": 16, "INTEGER": 32, "BIGINT": 64, "HUGEINT": 128}[strings.TrimPrefix(typ, "U")]
	if bits == 0 {
		return nil, nil
	}
	one := big.NewInt(1)
	low, high = new(big.Int), new(big.Int).Lsh(one, bits)
	if typ[0] != 'U' {
		low.Neg(high.Rsh(high, 1))
	}
	return low, high.Sub(high, one)
}

// fits is whether a numeric type holds every number exactly.
func (p *numberProfile) fits(column engines.Column) bool {
	if precision, scale, ok := duck.DecimalShape(column); ok {
		return p.neededScale <= scale && p.wholeDigits() <= precision-scale
	}
	switch column.Type {
	case "FLOAT":
		return !p.notFloat
	case "DOUBLE":
		return !p.notDouble
	case "BIGNUM":
		return p.neededScale == 0
	}
	low, high := integerRange(column.Type)
	if low == nil || p.neededScale > 0 || p.wholeDigits() > maxDigits+1 {
		return false
	}
	above, _ := new(big.Int).SetString("0"+string(p.largest[0]), 10)
	below, _ := new(big.Int).SetString("-0"+string(p.largest[1]), 10)
	return above.Cmp(high) <= 0 && below.Cmp(low) >= 0
}

// numberType is the usual exact type for the numbers, or text if there is none.
func (p *numberProfile) numberType() string {
	if p.scale == 0 && p.fits(engines.Column{Type: "BIGINT"}) {
		return "BIGINT"
	}
	return decimalFor(p.wholeDigits(), p.scale, p.neededScale)
}

func decimalFor(whole, scale, neededScale int) string {
	if whole+neededScale > maxDigits {
		return textType
	}
	// Up to 18 digits cost the same. Beyond that, spare whole digits would leave no room to add decimals later.
	scale = min(scale, maxDigits-whole)
	return decimalOf(max(18, whole+scale), scale)
}

// widen is a type that holds the numbers and any value of an older type.
func (p *numberProfile) widen(old engines.Column) string {
	precision, scale, isDecimal := duck.DecimalShape(old)
	_, high := integerRange(old.Type)
	switch {
	case p.fits(old):
		return old.Type
	case high != nil:
		if precision = len(high.String()); precision < 19 && p.neededScale == 0 && p.fits(engines.Column{Type: "BIGINT"}) {
			return "BIGINT"
		}
	case !isDecimal:
		return textType
	}
	return decimalFor(max(precision-scale, p.wholeDigits()), max(scale, p.scale), max(scale, p.neededScale))
}

// secondDigits is how many decimals of a second a type keeps.
func secondDigits(typ string) int {
	if digits, ok := map[string]int{"DATE": 0, "TIMESTAMP_S": 0, "TIMESTAMP_MS": 3, "TIMESTAMP_NS": 9}[typ]; ok {
		return digits
	}
	return 6
}

func isZoned(typ string) bool { return typ == zonedType || typ == "TIMESTAMPTZ" }

// fitsDates is whether a date or timestamp type holds every date exactly.
func (p *profile) fitsDates(typ string) bool {
	return p.secondDigits <= secondDigits(typ) && (p.zoned == 0 || isZoned(typ)) &&
		(typ != "DATE" || !p.pastMidnight) && (typ != "TIMESTAMP_NS" || !p.beyondNanoseconds)
}

// dateType is the usual type for the dates, or text if there is none.
func (p *profile) dateType() string {
	typ := "TIMESTAMP"
	switch {
	case p.timed == 0:
		typ = "DATE"
	case p.zoned == p.values:
		typ = zonedType
	case p.secondDigits > 6:
		typ = "TIMESTAMP_NS"
	}
	if !p.fitsDates(typ) {
		return textType
	}
	return typ
}

// widenDates is a type that holds the dates and any value of an older type.
func (p *profile) widenDates(old string) string {
	for _, typ := range []string{old, "TIMESTAMP", zonedType} {
		if p.fitsDates(typ) && secondDigits(typ) >= secondDigits(old) && (isZoned(typ) || !isZoned(old)) {
			return typ
		}
	}
	return textType
}
