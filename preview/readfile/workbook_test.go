package readfile_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"lookback/preview/readfile"
)

// formatted is a number in a cell with a number format.
type formatted struct {
	value  float64
	format string
}

func workbook(t testing.TB, adjust func(*excelize.File) error, rows ...[]any) string {
	book := excelize.NewFile()
	for y, row := range rows {
		for x, value := range row {
			cell, err := excelize.CoordinatesToCellName(x+1, y+1)
			require.NoError(t, err)
			if f, ok := value.(formatted); ok {
				style, err := book.NewStyle(&excelize.Style{CustomNumFmt: &f.format})
				require.NoError(t, err)
				require.NoError(t, book.SetCellStyle("Sheet1", cell, cell, style))
				value = f.value
			}
			require.NoError(t, book.SetCellValue("Sheet1", cell, value))
		}
	}
	if adjust != nil {
		require.NoError(t, adjust(book))
	}
	packed, err := book.WriteToBuffer()
	require.NoError(t, err)
	return packed.String()
}

func TestWorkbooks(t *testing.T) {
	priceList := workbook(t, nil, []any{nil, "Preços"}, nil, []any{nil, "código", "artigo", "preço", "desde"},
		[]any{nil, formatted{7, "000"}, "Pão, 1 kg", formatted{1234.5, `#,##0.00 "days"`}, formatted{46053, "[$-816]d/mmm/yy;@"}}, nil,
		[]any{nil, "120", "Café €", "-0,99", "04 mar 2025"}, []any{nil, 121, "", 12})
	twoSheets := workbook(t, func(book *excelize.File) error {
		if _, err := book.NewSheet("Preços"); err != nil {
			return err
		}
		return book.SetCellValue("Preços", "A1", "b")
	}, []any{"a"})
	set := func(cell, stored string) func(*excelize.File) error {
		return func(book *excelize.File) error { return book.SetCellDefault("Sheet1", cell, stored) }
	}
	runCases(t, "a.xlsx", map[string]textCase{
		"price list": {content: priceList, want: pricesRead, note: "line 3"},
		"values": {
			content: workbook(t, set("A2", "1.1000000000000001"), []any{"n", "at", "clock", "hours", "ok", "text"},
				[]any{0, time.Date(2026, 1, 31, 14, 30, 5, 0, time.UTC), formatted{0.75, "h:mm AM/PM"}, formatted{1.5, "[h]:mm"}, true, "a_x000D_\n"}),
			want: table{"n DECIMAL(18,1), at TIMESTAMP, clock VARCHAR, hours VARCHAR, ok BOOLEAN, text VARCHAR", "1.1|2026-01-31 14:30:05|18:00:00|36:00:00|true|a\r\n"},
		},
		"early 1900": {content: workbook(t, nil, []any{"d"}, []any{formatted{59, "d-m-y"}}, []any{formatted{61, "d-m-y"}}), want: table{"d DATE", "1900-02-28", "1900-03-01"}},
		"1904": {
			content: workbook(t, func(book *excelize.File) error {
				return book.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: new(true)})
			}, []any{"d"}, []any{formatted{1, "d-m-y"}}),
			want: table{"d DATE", "1904-01-02"},
		},
		"first sheet":       {content: twoSheets, want: table{"a VARCHAR"}, note: `"Preços"`},
		"the table's sheet": {content: twoSheets, existing: "b BIGINT", want: table{"b BIGINT"}},
		"named sheet":       {content: twoSheets, options: readfile.Options{Sheet: "preços"}, want: table{"b VARCHAR"}},
		"second sheet":      {content: twoSheets, options: readfile.Options{Sheet: "2"}, want: table{"b VARCHAR"}},
		"no sheet":          {content: twoSheets, options: readfile.Options{Sheet: "3"}, refusal: `"Sheet1", "Preços"`},
		"unsaved formula": {
			content: workbook(t, func(book *excelize.File) error { return book.SetCellFormula("Sheet1", "A2", "1+1") }, []any{"a"}),
			refusal: "cell A2 has a formula",
		},
		"empty":      {content: workbook(t, nil), refusal: "empty"},
		"cut short":  {content: priceList[:len(priceList)/2], refusal: "cut short"},
		"a CSV file": {content: prices, refusal: "not a .xlsx file"},
	})
}
