package iceberg

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/iceberg-go"

	"lookback/engines"
	"lookback/engines/errs"
	"lookback/preview/duck"
)

// node is a column of a Parquet file, or a part of one.
type node struct {
	name string
	// id is the Iceberg field's, or noID.
	id       int
	duckType string
	repeated bool
	children []node
}

const noID = -1

// layout is what a Parquet file's footer says.
type layout struct {
	root node
	rows int64
	// signature is equal for files with the same columns.
	signature string
}

// parquetFile is a table's file, on this computer.
type parquetFile struct {
	*file
	*layout
	path string
}

// open fetches files and reads their footers. It refuses a file that is not as its manifest says.
func (j *job) open(ctx context.Context, files []*file) ([]parquetFile, error) {
	opened, err := inParallel(ctx, files, func(ctx context.Context, f *file) (parquetFile, error) {
		if f.FileFormat() != iceberg.ParquetFile || len(f.KeyMetadata()) > 0 {
			return parquetFile{}, errs.New(errs.Unsupported, "the table's file %q is encrypted or is not Parquet, so Lookback cannot read it; have its writer rewrite it as plain Parquet", f.FilePath())
		}
		path, err := j.fetch(ctx, f.FilePath())
		known, _ := j.engine.layouts.Get(j.UUID + f.FilePath())
		return parquetFile{file: f, layout: known, path: path}, err
	})
	if err != nil {
		return nil, err
	}
	var unknown []*parquetFile
	for i := range opened {
		if opened[i].layout == nil {
			unknown = append(unknown, &opened[i])
		}
	}
	for batch := range slices.Chunk(unknown, 200) {
		if err := j.readLayouts(ctx, batch); err != nil {
			return nil, err
		}
	}
	for _, f := range opened {
		if f.rows != f.Count() {
			return nil, errs.New(errs.Damaged, "the table's file %q has %d rows, and its manifest says %d; choose another snapshot", f.FilePath(), f.rows, f.Count())
		}
	}
	return opened, nil
}

func (j *job) readLayouts(ctx context.Context, files []*parquetFile) error {
	paths := make([]string, len(files))
	for i, f := range files {
		paths[i] = duck.Path(f.path)
	}
	list := "[" + strings.Join(slices.Compact(slices.Sorted(slices.Values(paths))), ", ") + "]"
	described, err := j.byFile(ctx, "SELECT file_name, name, field_id, num_children, repetition_type, duckdb_type FROM parquet_schema("+list+") ORDER BY column_id")
	if err != nil {
		return err
	}
	counted, err := j.byFile(ctx, "SELECT file_name, num_rows FROM parquet_file_metadata("+list+")")
	if err != nil {
		return err
	}
	for _, f := range files {
		if len(described[f.path]) == 0 || len(counted[f.path]) == 0 {
			return unreadable(f.FilePath(), errors.ErrUnsupported)
		}
		root, _ := parseNode(described[f.path])
		f.layout = &layout{root: root, rows: wholeNumber(counted[f.path][0][0].Text), signature: fmt.Sprintf("%#v", root.children)}
		j.engine.layouts.Add(j.UUID+f.FilePath(), f.layout)
	}
	return nil
}

// byFile groups a result's rows by their first cell.
func (j *job) byFile(ctx context.Context, query string) (map[string][][]engines.Cell, error) {
	rows, err := j.work.Cells(ctx, query)
	if errs.CodeOf(err) == errs.Internal && err != nil {
		return nil, errs.New(errs.Damaged, "a file of %q cannot be read (%w); choose another snapshot", j.Name, err)
	}
	grouped := map[string][][]engines.Cell{}
	for _, row := range rows {
		grouped[row[0].Text] = append(grouped[row[0].Text], row[1:])
	}
	return grouped, err
}

// parseNode takes one tree from a footer's list, in which children follow their parent.
func parseNode(rows [][]engines.Cell) (parsed node, rest [][]engines.Cell) {
	row := rows[0]
	rest = rows[1:]
	parsed = node{name: row[0].Text, id: noID, repeated: row[3].Text == "REPEATED", duckType: row[4].Text}
	if !row[1].Null {
		parsed.id = int(wholeNumber(row[1].Text))
	}
	for range wholeNumber(row[2].Text) {
		var child node
		child, rest = parseNode(rest)
		parsed.children = append(parsed.children, child)
	}
	return parsed, rest
}

// fields gives a struct's fields, a list's element, or a map's key and value. The last two are wrapped in a group.
func (n node) fields() []node {
	if n.isWrapper() {
		return n.children[0].children
	}
	return n.children
}

func (n node) isWrapper() bool { return len(n.children) == 1 && n.children[0].repeated }

func (n node) hasIDs() bool {
	return slices.ContainsFunc(n.children, func(child node) bool { return child.id != noID })
}

// identified gives a file's columns with their ids, which for a file that was imported come from the table's mapping.
func (t table) identified(f parquetFile) (node, error) {
	if f.root.hasIDs() {
		return f.root, nil
	}
	var mapping []iceberg.MappedField
	if f.ContentType() == iceberg.EntryContentPosDeletes {
		mapping = []iceberg.MappedField{
			{Names: []string{"file_path"}, FieldID: new(deletedPathID)},
			{Names: []string{"pos"}, FieldID: new(deletedPositionID)},
		}
	} else if json.Unmarshal([]byte(t.Properties["schema.name-mapping.default"]), &mapping) != nil {
		return node{}, errs.New(errs.Unsupported, "the table's file %q has no field ids, and the table no name mapping; set its property schema.name-mapping.default", f.FilePath())
	}
	return f.root.mapped(mapping), nil
}

func (n node) mapped(mapping []iceberg.MappedField) node {
	fields := slices.Clone(n.fields())
	for i, field := range fields {
		// A mapping has fixed names for the parts of lists and maps, whatever a file calls them.
		name := field.name
		if n.isWrapper() && len(fields) == 1 {
			name = "element"
		} else if n.isWrapper() && len(fields) == 2 {
			name = []string{"key", "value"}[i]
		}
		for _, entry := range mapping {
			if entry.FieldID != nil && slices.Contains(entry.Names, name) {
				fields[i] = field.mapped(entry.Fields)
				fields[i].id = *entry.FieldID
			}
		}
	}
	if n.isWrapper() {
		fields = []node{{id: noID, repeated: true, children: fields}}
	}
	n.children = fields
	return n
}
