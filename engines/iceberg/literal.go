package iceberg

import (
	"encoding/hex"
	"math/big"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/iceberg-go"
)

// literalText writes SQL for the text from which parseLiteral gets just the value.
func literalText(value string, of iceberg.Type) string {
	switch of.(type) {
	case iceberg.DateType:
		value = "(" + value + " - DATE '1970-01-01')"
	case iceberg.TimeType, iceberg.TimestampType, iceberg.TimestampTzType:
		value = "epoch_us(" + value + ")"
	case iceberg.TimestampNsType:
		value = "epoch_ns(" + value + ")"
	case iceberg.BinaryType:
		value = "hex(" + value + ")"
	}
	return cast(value, "VARCHAR")
}

func parseLiteral(text string, of iceberg.Type) (iceberg.Literal, error) {
	switch of := of.(type) {
	case iceberg.DateType:
		return iceberg.DateLiteral(wholeNumber(text)), nil
	case iceberg.TimeType:
		return iceberg.TimeLiteral(wholeNumber(text)), nil
	case iceberg.TimestampType, iceberg.TimestampTzType:
		return iceberg.TimestampLiteral(wholeNumber(text)), nil
	case iceberg.TimestampNsType:
		return iceberg.TimestampNsLiteral(wholeNumber(text)), nil
	case iceberg.BinaryType:
		value, err := hex.DecodeString(text)
		return iceberg.BinaryLiteral(value), err
	case iceberg.Float32Type:
		value, err := strconv.ParseFloat(text, 32)
		return iceberg.Float32Literal(value), err
	case iceberg.DecimalType:
		return parseDecimal(text, of)
	}
	return iceberg.StringLiteral(text).To(of)
}

// parseDecimal takes DuckDB's text, which has every decimal of the type, and passes it through no float.
func parseDecimal(text string, of iceberg.DecimalType) (iceberg.Literal, error) {
	unscaled, isNumber := new(big.Int).SetString(strings.Replace(text, ".", "", 1), 10)
	if !isNumber {
		return nil, strconv.ErrSyntax
	}
	return iceberg.DecimalLiteral{Val: decimal128.FromBigInt(unscaled), Scale: of.Scale()}, nil
}
