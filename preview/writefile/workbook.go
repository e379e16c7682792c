package writefile

import (
	"archive/zip"
	"fmt"
	"io"
	"strings"
	"time"

	"lookback/engines"
)

// What Excel can hold.
const (
	maxSheetRows    = 1 << 20
	maxSheetColumns = 1 << 14
	maxCellLength   = 32767
)

func checkSheetSize(rows int64, columns int) error {
	if rows >= maxSheetRows {
		return engines.Errorf(engines.BadInput, "%s do not fit in Excel, which holds %s under a header; write CSV instead, or narrow the rows down",
			engines.RowCount(rows), engines.Number(maxSheetRows-1))
	}
	if columns > maxSheetColumns {
		return engines.Errorf(engines.BadInput, "%d columns do not fit in Excel; write CSV instead", columns)
	}
	return nil
}

// workbook streams an .xlsx file. excelize would hold all of it in memory, and silently cut long text and replace
// control characters.
type workbook struct {
	archive *zip.Writer
	names   []string
	// keptAsText counts the numbers and times that Excel would have rounded.
	keptAsText int64
}

func writeWorkbook(out io.Writer, name string, rows engines.Rows) (Result, error) {
	book := &workbook{archive: zip.NewWriter(out)}
	count, err := book.writeTable(name, rows, func(int) look { return plainLook })
	if err != nil {
		return Result{}, err
	}
	return Result{Rows: count, Notes: book.notes()}, book.close()
}

func (b *workbook) notes() []string {
	if b.keptAsText == 0 {
		return nil
	}
	return []string{engines.Say("To keep every digit, %s that Excel would have rounded went in as text.", engines.Plural(b.keptAsText, "%s value", "%s values"))}
}

func (b *workbook) create(name string) (io.Writer, error) {
	return b.archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: time.Now()})
}

// sheetName keeps what Excel allows of a name.
func sheetName(name string) string {
	name = strings.Map(func(r rune) rune {
		if r < ' ' || r > 0xfffd || strings.ContainsRune(`[]:*?/\'`, r) {
			return ' '
		}
		return r
	}, name)
	letters := []rune(strings.TrimSpace(name))
	if name = strings.TrimSpace(string(letters[:min(len(letters), 31)])); name == "" || strings.EqualFold(name, "History") {
		return "Data"
	}
	return name
}

const (
	xmlHeader     = `<?xml version="1.0" encoding="UTF-8" standalone="yes"?>` + "\n"
	sheetSchema   = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
	linkSchema    = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
	packageSchema = "http://schemas.openxmlformats.org/package/2006/"
)

// close writes the parts that tie the sheets together.
func (b *workbook) close() error {
	link := func(id, kind, target string) string {
		return `<Relationship Id="` + id + `" Type="` + linkSchema + "/" + kind + `" Target="` + target + `"/>`
	}
	override := func(part, kind string) string {
		return `<Override PartName="/xl/` + part + `" ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.` + kind + `+xml"/>`
	}
	sheets, links := "", link("styles", "styles", "styles.xml")
	types := override("workbook.xml", "sheet.main") + override("styles.xml", "styles")
	for i, name := range b.names {
		id := fmt.Sprint("sheet", i+1)
		sheets += fmt.Sprintf(`<sheet name="%s" sheetId="%d" r:id="%s"/>`, appendEscaped(nil, name), i+1, id)
		links += link(id, "worksheet", "worksheets/"+id+".xml")
		types += override("worksheets/"+id+".xml", "worksheet")
	}
	for _, part := range [][2]string{
		{"[Content_Types].xml", `<Types xmlns="` + packageSchema + `content-types"><Default Extension="xml" ContentType="application/xml"/>` +
			`<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>` + types + `</Types>`},
		{"_rels/.rels", `<Relationships xmlns="` + packageSchema + `relationships">` + link("book", "officeDocument", "xl/workbook.xml") + `</Relationships>`},
		{"xl/workbook.xml", `<workbook xmlns="` + sheetSchema + `" xmlns:r="` + linkSchema + `"><bookViews><workbookView/></bookViews><sheets>` + sheets + `</sheets></workbook>`},
		{"xl/_rels/workbook.xml.rels", `<Relationships xmlns="` + packageSchema + `relationships">` + links + `</Relationships>`},
		{"xl/styles.xml", styleSheet()},
	} {
		out, err := b.create(part[0])
		if err == nil {
			_, err = io.WriteString(out, xmlHeader+part[1])
		}
		if err != nil {
			return err
		}
	}
	return b.archive.Close()
}

// look is a cell's font and fill.
type look int

const (
	plainLook look = iota
	headerLook
	addedLook
	removedLook
	changedLook
	looks
)

// The number formats, by position. Those after textFormat show 1 to maxShownScale decimals.
const (
	generalFormat = iota
	wholeFormat
	dateFormat
	timeFormat
	millisFormat
	textFormat
	maxShownScale = 15
	formatCount   = textFormat + 1 + maxShownScale
)

// styleSheet lists every look with every number format, so that a cell's style is look*formatCount + format.
func styleSheet() string {
	codes := []string{"General", "0", `yyyy\-mm\-dd`, `yyyy\-mm\-dd\ hh:mm:ss`, `yyyy\-mm\-dd\ hh:mm:ss.000`, "@"}
	for scale := 1; scale <= maxShownScale; scale++ {
		codes = append(codes, "0."+strings.Repeat("0", scale))
	}
	var formats, fills, styles strings.Builder
	ids := make([]int, len(codes))
	custom := 0
	for i, code := range codes {
		builtIn, ok := map[string]int{"General": 0, "0": 1, "@": 49}[code]
		if ids[i] = builtIn; !ok {
			ids[i], custom = 164+custom, custom+1
			fmt.Fprintf(&formats, `<numFmt numFmtId="%d" formatCode="%s"/>`, ids[i], code)
		}
	}
	for l, colour := range [looks]string{headerLook: "E5E7EB", addedLook: "DCFCE7", removedLook: "FEE2E2", changedLook: "FDE68A"} {
		font, fill := 0, 0
		if colour != "" {
			// Excel reserves the first two fills.
			fill = l + 1
			fmt.Fprintf(&fills, `<fill><patternFill patternType="solid"><fgColor rgb="FF%s"/></patternFill></fill>`, colour)
		}
		if look(l) == headerLook || look(l) == changedLook {
			font = 1
		}
		for _, id := range ids {
			fmt.Fprintf(&styles, `<xf numFmtId="%d" fontId="%d" fillId="%d" borderId="0" xfId="0" applyNumberFormat="1" applyFont="1" applyFill="1"/>`, id, font, fill)
		}
	}
	return fmt.Sprintf(`<styleSheet xmlns="%s"><numFmts count="%d">%s</numFmts>`+
		`<fonts count="2"><font><sz val="11"/><name val="Calibri"/></font><font><b/><sz val="11"/><name val="Calibri"/></font></fonts>`+
		`<fills count="%d"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill>%s</fills>`+
		`<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>`+
		`<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs><cellXfs count="%d">%s</cellXfs>`+
		`<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>`,
		sheetSchema, custom, &formats, looks+1, &fills, looks*formatCount, &styles)
}
