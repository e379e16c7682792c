package readfile

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// numberStyle is what a cell's format says about the number in it.
type numberStyle struct {
	date, clock, elapsed bool
	// padTo is the width of a code that is shown with leading zeros.
	padTo int
}

var (
	formatLiterals = regexp.MustCompile(`"[^"]*"|\\.|[_*].|\[[^\]]*\]|general|am/pm`)
	elapsedFormat  = regexp.MustCompile(`\[(h+|m+|s+)\]`)
)

func styleOf(id int, custom string) numberStyle {
	if custom == "" {
		return numberStyle{
			date:    id >= 14 && id <= 17 || id == 22 || id >= 27 && id <= 31 || id == 36 || id >= 50 && id <= 58,
			clock:   id >= 18 && id <= 22 || id >= 32 && id <= 35 || id == 45 || id == 47,
			elapsed: id == 46,
		}
	}
	custom = strings.ToLower(custom)
	if len(custom) <= maxDigits && strings.Trim(custom, "0") == "" {
		return numberStyle{padTo: len(custom)}
	}
	letters := formatLiterals.ReplaceAllString(custom, "")
	clock := strings.ContainsAny(letters, "hs")
	return numberStyle{
		date: strings.ContainsAny(letters, "yd") || !clock && strings.Contains(letters, "m"), clock: clock, elapsed: elapsedFormat.MatchString(custom),
	}
}

func (b *workbook) readStyles(name string) error {
	if b.parts[name] == nil {
		return nil
	}
	type format struct {
		ID   int    `xml:"numFmtId,attr"`
		Code string `xml:"formatCode,attr"`
	}
	var listed struct {
		Custom []format `xml:"numFmts>numFmt"`
		Cells  []format `xml:"cellXfs>xf"`
	}
	err := b.unmarshal(name, &listed)
	custom := map[int]numberStyle{}
	for _, f := range listed.Custom {
		custom[f.ID] = styleOf(f.ID, f.Code)
	}
	for _, f := range listed.Cells {
		style, ok := custom[f.ID]
		if !ok {
			style = styleOf(f.ID, "")
		}
		b.styles = append(b.styles, style)
	}
	return err
}

// lastSerial is the day after 9999-12-31.
const lastSerial = 2958466

// read turns a stored number into the value that the cell shows, without its rounding.
func (s numberStyle) read(stored string, from1904 bool) field {
	n, ok := parseNumber(stored, point)
	if !ok {
		return field{text: stored}
	}
	// The cell is a double already, so nothing is lost by reading it as one.
	value, err := strconv.ParseFloat(stored, 64)
	switch {
	case err != nil:
	case (s.date || s.clock || s.elapsed) && value >= 0 && value < lastSerial:
		return field{text: s.serialText(value, from1904)}
	case len(n.whole) < s.padTo && s.padTo > 1 && allDigits(stored):
		return field{text: strings.Repeat("0", s.padTo-len(stored)) + stored}
	case len(n.whole)+len(n.fraction) > 15 && strings.ContainsAny(stored, ".eE"):
		// Excel stores 1.1 as 1.1000000000000001.
		return field{text: strconv.FormatFloat(value, 'f', -1, 64), kind: typedNumber}
	}
	return field{text: n.String(), kind: typedNumber}
}

func (s numberStyle) serialText(serial float64, from1904 bool) string {
	const dayMillis = 24 * 60 * 60 * 1000
	millis := int64(math.Round(serial * dayMillis))
	days := int(millis / dayMillis)
	clock := time.UnixMilli(millis % dayMillis).UTC()
	if s.elapsed || days == 0 && (!s.date || !from1904) {
		return fmt.Sprintf("%02d", days*24+clock.Hour()) + clock.Format(":04:05.999")
	}
	switch {
	case from1904:
		days += 1462
	case days < 60:
		// Excel counts a 29 February 1900.
		days++
	}
	day := time.Date(1899, time.December, 30+days, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
	if days == 60 && int(millis/dayMillis) == 60 {
		day = "1900-02-29"
	}
	if !s.clock && millis%dayMillis == 0 {
		return day
	}
	return day + clock.Format(" 15:04:05.999")
}
