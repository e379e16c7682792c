package readfile_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"lookback/engines"
	"lookback/preview/ducktest"
	"lookback/preview/readfile"
)

func TestMain(m *testing.M) {
	ducktest.Seed(60)
	os.Exit(m.Run())
}

// Whatever the table and the way of saving it, the rows come back.
func TestAnyTableSavedInAnyWay(t *testing.T) {
	work := ducktest.Work(t)
	rapid.Check(t, func(r *rapid.T) {
		pick := func(what string, choices ...string) string { return rapid.SampledFrom(choices).Draw(r, what) }
		delimiter, lineEnd := pick("delimiter", ",", ";", "\t", "|"), pick("line end", "\n", "\r\n", "\r")
		marks, layout := pick("marks", ".", ",", ".,", ",.", ", "), pick("dates", time.DateOnly, "02/01/2006", "1/2/2006", "2 Jan 2006")
		quoteAll := rapid.Bool().Draw(r, "quote all")
		content := pick("start", "", "\uFEFF", "sep="+delimiter+lineEnd) + pick("title", "", "Price list"+lineEnd, "Shop, north; 2026"+lineEnd+lineEnd)
		addRow := func(fields ...string) {
			for i, text := range fields {
				if quoteAll || strings.ContainsAny(text, delimiter+"\"\r\n") {
					fields[i] = `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
				}
			}
			content += strings.Join(fields, delimiter) + lineEnd
		}
		addRow("id", "text", "price", "day")
		want := [][]engines.Cell{}
		for i := range rapid.IntRange(1, 8).Draw(r, "rows") {
			text := "x" + rapid.StringOf(rapid.SampledFrom([]rune("aã ,;|\t\"\n\r1."))).Draw(r, "text")
			cents := rapid.IntRange(0, 99_999_999).Draw(r, "cents")
			// The first day is past the 12th, which settles the order.
			day := time.Date(2026, 1, 31+i*rapid.IntRange(0, 900).Draw(r, "days"), 0, 0, 0, 0, time.UTC)
			whole := fmt.Sprint(cents / 100)
			if len(whole) > 3 {
				whole = whole[:len(whole)-3] + marks[1:] + whole[len(whole)-3:]
			}
			addRow(fmt.Sprint(i), text, fmt.Sprintf("%s%s%02d", whole, marks[:1], cents%100), day.Format(layout))
			want = append(want, []engines.Cell{
				engines.Text(fmt.Sprint(i)), engines.Text(text), engines.Text(fmt.Sprintf("%d.%02d", cents/100, cents%100)), engines.Text(day.Format(time.DateOnly)),
			})
		}
		file, err := readfile.Read(t.Context(), work, readfile.Request{Path: write(t, "a.csv", content)})
		require.NoError(r, err, "%q", content)
		require.Equal(r, append(table{"id BIGINT, text VARCHAR, price DECIMAL(18,2), day DATE"}, ducktest.Lines(want)...), contents(t, work, file), "%q", content)
	})
}
