package iceberg

import (
	"encoding/hex"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"

	"github.com/apache/iceberg-go"

	"lookback/engines/errs"
	"lookback/preview/duck"
)

// projection writes the SQL that gives fields their values in one file. Fields are matched by id, never by name.
type projection struct {
	file *file
	// depth keeps the variables of nested lambdas apart.
	depth int
}

// column gives a field that is a column of the file, which are p0, p1, ..., or is within its structs.
func (p projection) column(root node, field iceberg.NestedField) (string, error) {
	found, value, isThere := search(root, field.ID, func(i int) string { return "p" + strconv.Itoa(i) })
	if isThere {
		return p.value(found, value, field)
	}
	return p.absent(field)
}

func search(parent node, id int, childValue func(i int) string) (found node, value string, isThere bool) {
	for i, child := range parent.children {
		if child.id == id {
			return child, childValue(i), true
		}
		if child.isWrapper() {
			continue
		}
		if found, value, isThere = search(child, id, member(childValue(i))); isThere {
			break
		}
	}
	return found, value, isThere
}

func member(of string) func(i int) string {
	return func(i int) string { return fmt.Sprintf("struct_extract_at(%s, %d)", of, i+1) }
}

func (p projection) value(n node, value string, field iceberg.NestedField) (string, error) {
	nested, isNested := field.Type.(iceberg.NestedType)
	if n.repeated || isNested == (len(n.children) == 0) || isNested && !n.isWrapper() && !n.hasIDs() {
		return "", p.misshapen(field)
	}
	if !isNested {
		return plainValue(n, value, duckType(field.Type)), nil
	}
	if _, isStruct := nested.(*iceberg.StructType); isStruct {
		return p.structValue(n, value, nested.Fields())
	}
	return p.collection(n, value, field, nested.Fields())
}

func plainValue(n node, value, wanted string) string {
	// A cast would write bytes as escapes, and read escapes as bytes.
	switch {
	case n.duckType == "BLOB" && wanted == "VARCHAR":
		return "decode(" + value + ")"
	case n.duckType == "VARCHAR" && wanted == "BLOB":
		return "encode(" + value + ")"
	}
	return cast(value, wanted)
}

func (p projection) structValue(n node, value string, fields []iceberg.NestedField) (string, error) {
	parts := make([]string, len(fields))
	for i, field := range fields {
		var err error
		if at := slices.IndexFunc(n.children, func(child node) bool { return child.id == field.ID }); at >= 0 {
			parts[i], err = p.value(n.children[at], member(value)(at), field)
		} else {
			parts[i], err = p.absent(field)
		}
		if err != nil {
			return "", err
		}
	}
	packed := duck.List(len(parts), func(i int) string { return duck.Identifier(fields[i].Name) + " := " + parts[i] })
	return "CASE WHEN " + value + " IS NOT NULL THEN struct_pack(" + packed + ") END", nil
}

// collection gives a list, which has one part, or a map, which has two.
func (p projection) collection(n node, value string, field iceberg.NestedField, parts []iceberg.NestedField) (string, error) {
	stored := n.fields()
	if !n.isWrapper() || !slices.EqualFunc(stored, parts, func(a node, b iceberg.NestedField) bool { return a.id == b.ID }) {
		return "", p.misshapen(field)
	}
	p.depth++
	item := "item" + strconv.Itoa(p.depth)
	if len(parts) == 1 {
		element, err := p.value(stored[0], item, parts[0])
		return fmt.Sprintf("list_transform(%s, lambda %s: %s)", value, item, element), err
	}
	key, err := p.value(stored[0], member(item)(0), parts[0])
	if err != nil {
		return "", err
	}
	mapped, err := p.value(stored[1], member(item)(1), parts[1])
	return fmt.Sprintf("map_from_entries(list_transform(map_entries(%s), lambda %s: {'key': %s, 'value': %s}))", value, item, key, mapped), err
}

func (p projection) misshapen(field iceberg.NestedField) error {
	return errs.New(errs.Unsupported, "the table's file %q stores %q in a way that Lookback cannot read exactly; have its writer rewrite it", p.file.FilePath(), field.Name)
}

// absent gives a field that the file lacks: its partition's value, or else the field's default, or else NULL.
func (p projection) absent(field iceberg.NestedField) (string, error) {
	if p.file.ContentType() != iceberg.EntryContentData {
		return "", p.misshapen(field)
	}
	wanted := duckType(field.Type)
	for _, partition := range p.file.spec.Fields() {
		if _, isIdentity := partition.Transform.(iceberg.IdentityTransform); isIdentity && partition.SourceID() == field.ID {
			return cast(partitionValue(p.file.Partition()[partition.FieldID], wanted), wanted), nil
		}
	}
	switch value := field.InitialDefault.(type) {
	case nil:
		return cast("NULL", wanted), nil
	case bool:
		return cast(strconv.FormatBool(value), wanted), nil
	case string:
		if wanted == "BLOB" {
			return "unhex(" + duck.Literal(value) + ")", nil
		}
		return cast(duck.Literal(value), wanted), nil
	case float64:
		// Beyond 2^53, the number was rounded as the metadata was read.
		if wanted != "BIGINT" || math.Abs(value) < 1<<53 {
			return cast(duck.Literal(strconv.FormatFloat(value, 'f', -1, 64)), wanted), nil
		}
	}
	return "", errs.New(errs.Unsupported, "column %q has a default that Lookback cannot read exactly; read the table with another engine", field.Name)
}

// partitionValue writes a value of a manifest as SQL that casts to the wanted type.
func partitionValue(value any, wanted string) string {
	switch value := value.(type) {
	case nil:
		return "NULL"
	case []byte:
		return "unhex('" + hex.EncodeToString(value) + "')"
	case iceberg.Date:
		return fmt.Sprintf("DATE '1970-01-01' + CAST(%d AS INTEGER)", value)
	case iceberg.Time:
		return fmt.Sprintf("make_timestamp(%d)", value)
	case iceberg.Timestamp:
		return fmt.Sprintf("make_timestamp(%d)", value)
	case iceberg.TimestampNano:
		return fmt.Sprintf("make_timestamp_ns(%d)", value)
	case float32:
		return cast(duck.Literal(fmt.Sprint(value)), "FLOAT")
	}
	if wanted == "BLOB" && reflect.TypeOf(value).Kind() == reflect.Array {
		return fmt.Sprintf("unhex('%x')", value)
	}
	return duck.Literal(fmt.Sprint(value))
}

func cast(value, to string) string { return "CAST(" + value + " AS " + to + ")" }
