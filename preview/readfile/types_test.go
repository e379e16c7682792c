package readfile_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"lookback/preview/ducktest"
	"lookback/preview/readfile"
)

// column makes a file with a column v, and the table that it should give. Values are separated by spaces; _ is a space.
func column(values, typ, want string) textCase {
	c := textCase{content: "k;v\n", want: table{"k VARCHAR, v " + typ}}
	for value := range strings.FieldsSeq(values) {
		c.content += "x;" + strings.ReplaceAll(value, "_", " ") + "\n"
	}
	if want == "" {
		want = values
	}
	for value := range strings.FieldsSeq(want) {
		c.want = append(c.want, "x|"+strings.ReplaceAll(value, "_", " "))
	}
	return c
}

func (c textCase) into(typ string) textCase         { c.existing = "v " + typ; return c }
func (c textCase) noting(note string) textCase      { c.note = note; return c }
func (c textCase) refused(cause string) textCase    { c.refusal = cause; return c }
func (c textCase) with(o readfile.Options) textCase { c.options = o; return c }
func (c textCase) appended() textCase               { c.appending = true; return c }
func (c textCase) typed(typ string) textCase {
	return c.with(readfile.Options{Types: map[string]string{"V": typ}})
}

const zoned = "TIMESTAMP WITH TIME ZONE"

func TestTypesOfNewColumns(t *testing.T) {
	runCases(t, "a.csv", map[string]textCase{
		"whole BIGINT":       column("9223372036854775807 -9223372036854775808", "BIGINT", ""),
		"past BIGINT":        column("9223372036854775808", "DECIMAL(19,0)", ""),
		"past 38 digits":     column("1"+strings.Repeat("0", 38), "VARCHAR", "").noting("38 digits"),
		"many decimals":      column("0.12345678901234567890", "DECIMAL(20,20)", ""),
		"phones":             column("+351210000000 912_345_678", "VARCHAR", "").noting("phone"),
		"codes":              column("12E3 7", "VARCHAR", ""),
		"footnotes":          column("(1) (2)", "VARCHAR", "").noting("codes"),
		"accountant's minus": column("(1) 2- 3", "BIGINT", "-1 -2 3").noting("(1) were read as negative"),
		"small exponent":     column("1e-05", "DECIMAL(18,5)", "0.00001"),
		"two groups":         column("1.234 1.234.567", "BIGINT", "1234 1234567"),
		"not a group":        column("1.234 0.123", "DECIMAL(18,3)", ""),
		"both marks":         column("1.5 1,5 2,5", "VARCHAR", "").noting(`"1.5"`),
		"given mark":         column("1.234", "BIGINT", "1234").with(readfile.Options{Decimal: ","}),
		"against the mark":   column("1.5", "VARCHAR", "").with(readfile.Options{Decimal: "comma"}).noting("--decimal auto"),
		"stray word":         column("1,5 n/a 2", "VARCHAR", "").noting(`line 3 holds "n/a"`),
		"booleans":           column("TRUE falso", "BOOLEAN", "true false"),
		"no such day":        column("2025-02-28 2025-02-29", "VARCHAR", ""),
		"times":              column("2026-01-31T14:30 2026-02-01 2026/2/1_1:02:03,5_pm", "TIMESTAMP", "2026-01-31_14:30:00 2026-02-01_00:00:00 2026-02-01_13:02:03.5"),
		"zones":              column("2026-01-31T12:00Z 2026-01-31_13:00:00+01:00", zoned, "2026-01-31_12:00:00+00 2026-01-31_12:00:00+00"),
		"some zones":         column("2026-01-31T12:00Z 2026-01-31T12:00", "VARCHAR", "").noting("zone"),
		"nanoseconds":        column("2026-01-31_12:00:00.1234567", "TIMESTAMP_NS", ""),
		"short years":        column("31/01/26", "VARCHAR", "").noting("--date-format"),
		"short, told":        column("31/01/26 4-mar-69", "DATE", "2026-01-31 1969-03-04").with(readfile.Options{DateFormat: "DD/MM/AA"}).noting("1969 to 2068"),
		"given order":        column("03/04/2025 2025-01-02", "DATE", "2025-03-04 2025-01-02").with(readfile.Options{DateFormat: "%m/%d/%Y"}),
		"same either way":    column("01/01/2025", "DATE", "2025-01-01"),
		"as text":            column("1,50", "VARCHAR", "").typed("text"),
		"as number":          column("912_345", "BIGINT", "912345").typed("number"),
		"as double":          column("0,1 NaN", "DOUBLE", "0.1 nan").typed("double"),
		"as time":            column("9:30", "TIME", "09:30:00").typed("time"),
		"numbered dates":     column("20260131 46053", "DATE", "2026-01-31 2026-01-31").typed("date"),
		"serial times":       column("46053,6041666667", "TIMESTAMP", "2026-01-31_14:30:00").typed("timestamp"),
		"no such number":     column("20260231", "", "").typed("date").refused(`holds "20260231"`),
		"would round":        column("1,55", "", "").typed("decimal(9, 1)").refused("would round"),
		"would lose zeros":   column("007", "", "").typed("int").refused(`line 2 holds "007"`),
		"no UUID":            column("7", "", "").typed("uuid").refused(`holds "7"`),

		"comma file":       {content: "k,v\nx,1.234\n", want: table{"k VARCHAR, v DECIMAL(18,3)", "x|1.234"}},
		"quoted comma":     {content: "k,v\nx,\"1,234\"\n", want: table{"k VARCHAR, v VARCHAR", "x|1,234"}, note: "--decimal"},
		"something speaks": {content: "k,v\n\"1,5\",1.234\n", want: table{"k DECIMAL(18,1), v VARCHAR", "1.5|1.234"}, note: "--decimal"},
		"neighbours settle": {
			content: "a;b;c;d\n1,50;1.234;31/01/2025;03/04/2025\n",
			note:    "1.234 was read as 1234",
			want:    table{"a DECIMAL(18,2), b BIGINT, c DATE, d DATE", "1.50|1234|2025-01-31|2025-04-03"},
		},
	})
}

func TestLaterLoadsKeepOrWidenTypes(t *testing.T) {
	runCases(t, "a.csv", map[string]textCase{
		"text stays":        column("1,50", "VARCHAR", "").into("VARCHAR"),
		"whole with point":  column("12.0 -0.0", "TINYINT", "12 0").into("TINYINT"),
		"fewer decimals":    column("1,5 2,5000", "DECIMAL(9,2)", "1.50 2.50").into("DECIMAL(9,2)"),
		"wider integer":     column("128", "BIGINT", "").into("TINYINT").noting("widened"),
		"signed":            column("-1", "DECIMAL(20,0)", "").into("UBIGINT"),
		"integer to tenths": column("2.5", "DECIMAL(20,1)", "").into("BIGINT"),
		"more decimals":     column("0.125", "DECIMAL(18,3)", "").into("DECIMAL(9,2)"),
		"more, of 18":       column("0.125", "DECIMAL(19,3)", "").into("DECIMAL(18,2)"),
		"more, of 38":       column("0.125", "DECIMAL(18,3)", "").into("DECIMAL(38,2)"),
		"appended to 38":    column("0.125", "VARCHAR", "").into("DECIMAL(38,2)").appended(),
		"double fits":       column("0.30000000000000004 inf", "DOUBLE", "").into("DOUBLE"),
		"double would lose": column("9007199254740993", "VARCHAR", "").into("DOUBLE").appended(),
		"number to text":    column("1.234,5 n/a 007", "VARCHAR", "1234.5 n/a 007").into("DECIMAL(9,2)").noting(`line 3 holds "n/a"`),
		"date to text":      column("31/01/2026 soon", "VARCHAR", "2026-01-31 soon").into("DATE"),
		"midnight":          column("2026-01-31_00:00", "DATE", "2026-01-31").into("DATE"),
		"date to time":      column("2026-01-31_00:01", "TIMESTAMP", "2026-01-31_00:01:00").into("DATE"),
		"gains a zone":      column("2026-01-31_01:00+01", zoned, "2026-01-31_00:00:00+00").into("TIMESTAMP").noting("UTC"),
		"list to text":      column("[1.5]", "VARCHAR", "").into("INTEGER[]").noting("now text"),
		"asks of a number":  column("1.234", "", "").into("BIGINT").refused("--decimal point or --decimal comma"),
		"serial numbers":    column("46053", "VARCHAR", "").into("DATE").noting(`--type "v=date"`),
		"signs disagree":    {content: "a;v\n1,5;1,234\n", existing: "v BIGINT", refusal: "ambiguous"},
		"asks of a date":    column("03/04/2025", "", "").into("DATE").refused("--date-format dmy"),
	})
}

func TestHabitsCarryOverFromLoadToLoad(t *testing.T) {
	work := ducktest.Work(t)
	var request readfile.Request
	load := func(rows string, want ...string) {
		t.Helper()
		request.Path = write(t, "a.csv", "n;d\n"+rows)
		got, file := read(t, work, request)
		require.Equal(t, table(want), got)
		request.Existing, request.Habits = file.Relation.Columns, file.Habits
	}
	load("1,50;31/01/2026\n", "n DECIMAL(18,2), d DATE", "1.50|2026-01-31")
	load("1.234;03/04/2026\n", "n DECIMAL(18,2), d DATE", "1234.00|2026-04-03")
	for range 2 {
		load("1.234;03/04/2026\nn/a;n/a\n", "n VARCHAR, d VARCHAR", "1234|2026-04-03", "n/a|n/a")
	}

	request = readfile.Request{}
	load("", "n VARCHAR, d VARCHAR")
	load("1;\n", "n BIGINT, d VARCHAR", "1|∅")
	load("1;2\n", "n BIGINT, d BIGINT", "1|2")

	request = readfile.Request{}
	load("1.234;03/04/2026\n", "n VARCHAR, d VARCHAR", "1.234|03/04/2026")
	load("1,5;13/04/2026\n", "n VARCHAR, d VARCHAR", "1,5|13/04/2026")
	request.Options.DateFormat = "mdy"
	load("1.234;03/04/2026\n", "n VARCHAR, d DATE", "1.234|2026-03-04")
}

func TestAPairIsReadAlike(t *testing.T) {
	work := ducktest.Work(t)
	paths := [2]string{write(t, "a.csv", "n;d\n1,5;03/04/2026\nn/a;\n"), write(t, "b.csv", "N;d\n1,5;03/04/2026\n2;13/04/2026\n")}
	files, err := readfile.ReadPair(t.Context(), work, paths, readfile.Options{})
	require.NoError(t, err)
	require.Equal(t, table{"n VARCHAR, d DATE", "1.5|2026-04-03", "n/a|∅"}, contents(t, work, files[0]))
	require.Equal(t, table{"N DECIMAL(18,1), d DATE", "1.5|2026-04-03", "2.0|2026-04-13"}, contents(t, work, files[1]))
}

func TestAPairSharesItsTypes(t *testing.T) {
	work := ducktest.Work(t)
	paths := [2]string{write(t, "a.csv", "a,b,c,d\n1,1.50,2026-01-31,\n"), write(t, "b.csv", "a,b,c,d\n1.5,1.5,2026-01-31 12:00,7\n")}
	files, err := readfile.ReadPair(t.Context(), work, paths, readfile.Options{})
	require.NoError(t, err)
	for _, file := range files {
		require.Equal(t, "a DECIMAL(20,1), b DECIMAL(18,2), c TIMESTAMP, d BIGINT", contents(t, work, file)[0])
		require.Empty(t, file.Notes)
	}
}

func TestAPreviewIsTypedByTheWholeFile(t *testing.T) {
	work := ducktest.Work(t)
	file, err := readfile.ReadFirst(t.Context(), work, readfile.Request{Path: write(t, "a.csv", "n;d\n1;03/04/2026\n2,5;\n")}, 1)
	require.NoError(t, err)
	require.EqualValues(t, 2, file.Rows)
	require.Equal(t, []readfile.Guess{
		{Option: "encoding", Value: "utf-8"}, {Option: "delimiter", Value: "semicolon"}, {Option: "skip", Value: "0"},
		{Option: "decimal", Value: "comma", Column: "n"}, {Option: "date-format", Column: "d", Open: true, Choices: []string{"dmy", "mdy"}},
		{Option: "type", Value: "DECIMAL(18,1)", Column: "n"}, {Option: "type", Value: "VARCHAR", Column: "d"},
	}, file.Guesses)
	file.Rows = 1
	require.Equal(t, table{"n DECIMAL(18,1), d VARCHAR", "1.0|03/04/2026"}, contents(t, work, file))
}

func TestOverridesAreRememberedUntilTakenBack(t *testing.T) {
	earlier := readfile.Options{Delimiter: "tab", Decimal: "comma", Skip: new(2), Types: map[string]string{"a": "DATE", "b": "DATE"}}
	merged, err := readfile.Options{Decimal: "auto", Skip: new(-1), DateFormat: "dd/mm/yyyy", Types: map[string]string{"A": "auto"}}.Over(earlier).Normal()
	require.NoError(t, err)
	require.Equal(t, readfile.Options{Delimiter: "tab", DateFormat: "dmy", Types: map[string]string{"b": "DATE"}}, merged)
}
