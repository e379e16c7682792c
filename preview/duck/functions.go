package duck

import (
	"context"
	"database/sql"
	"database/sql/driver"

	"github.com/duckdb/duckdb-go/v2"
)

// NormalJSON is equal for JSON texts that mean the same. DuckDB's json_normalize passes numbers through floats.
func NormalJSON(expression string) string { return "normal_json(" + expression + ")" }

// NormalNumber is equal for texts of the same number, such as 1.50 and 15e-1, and leaves other texts apart.
func NormalNumber(expression string) string { return "normal_number(" + expression + ")" }

func registerFunctions(handle *sql.DB) error {
	conn, err := handle.Conn(context.Background())
	if err != nil {
		return err
	}
	defer conn.Close()
	text, err := duckdb.NewTypeInfo(duckdb.TYPE_VARCHAR)
	if err != nil {
		return err
	}
	for name, apply := range map[string]func(string) string{"normal_json": normalJSON, "normal_number": normalNumber, "number_within": numberWithin} {
		if err := duckdb.RegisterScalarUDF(conn, name, textFunction{text: text, apply: apply}); err != nil {
			return err
		}
	}
	enter, err := newEnterFunction()
	if err != nil {
		return err
	}
	return duckdb.RegisterScalarUDF(conn, "enter_row", enter)
}

type textFunction struct {
	text  duckdb.TypeInfo
	apply func(string) string
}

func (f textFunction) Config() duckdb.ScalarFuncConfig {
	return duckdb.ScalarFuncConfig{InputTypeInfos: []duckdb.TypeInfo{f.text}, ResultTypeInfo: f.text}
}

func (f textFunction) Executor() duckdb.ScalarFuncExecutor {
	return duckdb.ScalarFuncExecutor{RowExecutor: func(values []driver.Value) (any, error) {
		text, _ := values[0].(string)
		return f.apply(text), nil
	}}
}
