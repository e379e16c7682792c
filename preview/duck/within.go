package duck

import (
	"fmt"
	"math/big"
	"strings"
)

// Within is the condition that two numbers, given as text, are no further apart than an amount, or than so many percent
// of the first. It goes by the digits, so that the DOUBLEs 1.1 and 1.11 are within 0.01. NULL, NaN and infinity never are.
func Within(first, second, amount string, percent bool) string {
	a, b := "TRY_CAST("+first+" AS DOUBLE)", "TRY_CAST("+second+" AS DOUBLE)"
	limit, unit := cast(Literal(amount), "DOUBLE"), "'1'"
	if percent {
		limit = "abs(" + a + ") / 100 * " + limit
		unit = "'%'"
	}
	// Floats settle all but the close calls, and cost far less than a call into Go.
	return fmt.Sprintf(`coalesce(CASE
		WHEN abs(%[1]s - %[2]s) + %[4]s < %[3]s THEN true
		WHEN abs(%[1]s - %[2]s) - %[4]s > %[3]s THEN false
		ELSE number_within(%[5]s || ' ' || %[6]s || ' ' || %[7]s || ' ' || %[8]s) = 'yes' END, false)`,
		a, b, limit, "((abs("+a+") + abs("+b+")) * 1e-12 + 1e-300)", first, second, Literal(amount), unit)
}

// numberWithin takes the two numbers, the amount, and % or 1, with a space between each two.
func numberWithin(question string) string {
	words := strings.Fields(question)
	var numbers [3]big.Rat
	for i := range numbers {
		if _, isNumber := numbers[i].SetString(words[i]); !isNumber {
			return "no"
		}
	}
	first, second, limit := &numbers[0], &numbers[1], &numbers[2]
	gap := second.Abs(second.Sub(second, first))
	if words[3] == "%" {
		limit.Mul(limit, first.Abs(first))
		gap.Mul(gap, big.NewRat(100, 1))
	}
	if gap.Cmp(limit) > 0 {
		return "no"
	}
	return "yes"
}
