"""The stand-in's storage: real Iceberg tables, with StarRocks's rules for types and writes."""

import re
import threading
from collections.abc import MutableMapping
from pathlib import Path

import pyarrow as pa
import sqlglot
from pyiceberg import types
from pyiceberg.catalog.rest import RestCatalog
from pyiceberg.catalog.sql import SqlCatalog
from pyiceberg.io.pyarrow import schema_to_pyarrow
from pyiceberg.schema import Schema
from pyiceberg.table import Table
from sqlglot import exp

from .lake_namespace import Namespace
from .wire import SqlError

ICEBERG, NATIVE = "iceberg", "default_catalog"

_Kind = exp.DataType.Type
_PLAIN: dict[_Kind, types.IcebergType] = {
    _Kind.BOOLEAN: types.BooleanType(),
    _Kind.BIGINT: types.LongType(),
    _Kind.FLOAT: types.FloatType(),
    _Kind.DOUBLE: types.DoubleType(),
    _Kind.DATE: types.DateType(),
    _Kind.DATETIME: types.TimestampType(),
    _Kind.TIME: types.TimeType(),
    _Kind.BIT: types.FixedType(1),
    **dict.fromkeys([_Kind.TINYINT, _Kind.SMALLINT, _Kind.INT], types.IntegerType()),
    **dict.fromkeys([_Kind.CHAR, _Kind.VARCHAR, _Kind.TEXT], types.StringType()),
    **dict.fromkeys([_Kind.BINARY, _Kind.VARBINARY], types.BinaryType()),
}
_NATIVE_ONLY = {_Kind.INT128: "LARGEINT", _Kind.JSON: "JSON", _Kind.UUID: "BITMAP", _Kind.HLLSKETCH: "HLL"}
_SHOWN = {"long": "BIGINT", "timestamp": "DATETIME", "string": "VARCHAR(1073741824)", "binary": "VARBINARY"}


def _stored_type(kind: exp.DataType, *, native: bool) -> types.IcebergType:
    def inner(part: exp.DataType) -> types.IcebergType:
        return _stored_type(part, native=native)

    parts, name = kind.expressions, kind.sql("starrocks").upper()
    if kind.this in _PLAIN:
        return _PLAIN[kind.this]
    if native and kind.this in _NATIVE_ONLY:
        return types.DecimalType(38, 0) if kind.this == _Kind.INT128 else types.StringType()
    match kind.this:
        case _Kind.DECIMAL:
            given = [int(part.name) for part in parts]
            return types.DecimalType(*given, *(10, 0)[len(given) :])
        case _Kind.ARRAY:
            return types.ListType(0, inner(parts[0]), element_required=False)
        case _Kind.MAP:
            return types.MapType(0, inner(parts[0]), 0, inner(parts[1]), value_required=False)
        case _Kind.STRUCT:
            return types.StructType(*(types.NestedField(0, part.name, inner(part.kind)) for part in parts))
    raise SqlError(f"Unsupported primitive column type {name}")


def new_fields(definitions: str, *, native: bool = False) -> list[types.NestedField]:
    """A native table is stored as an Iceberg one too, with its declared types in the fields' docs."""
    # sqlglot has no BITMAP, and StarRocks no UUID.
    definitions = re.sub(r"(?<=\S )BITMAP\b", "UUID", definitions, flags=re.IGNORECASE)
    # FIXED stands for Iceberg's fixed(1), which only another engine could create.
    definitions = re.sub(r"(?<=\S )FIXED\b", "BIT", definitions, flags=re.IGNORECASE)
    fields = []
    for column in sqlglot.parse_one(f"CREATE TABLE t ({definitions})", "starrocks").this.expressions:
        declared = _NATIVE_ONLY.get(column.kind.this, column.kind.sql("starrocks")) if native else None
        fields.append(types.NestedField(0, column.name, _stored_type(column.kind, native=native), doc=declared))
    return fields


def shown_type(kind: types.IcebergType) -> str:
    match kind:
        case types.FixedType():
            return "UNKNOWN_TYPE"
        case types.ListType():
            return f"ARRAY<{shown_type(kind.element_type)}>"
        case types.MapType():
            return f"MAP<{shown_type(kind.key_type)},{shown_type(kind.value_type)}>"
        case types.StructType():
            return "struct<" + ", ".join(f"`{f.name}` {shown_type(f.field_type).lower()}" for f in kind.fields) + ">"
    return _SHOWN.get(str(kind), str(kind).upper().replace(" ", ""))


def arrow_schema(schema: Schema) -> pa.Schema:
    return schema_to_pyarrow(schema, include_field_ids=False)


class Lake:
    def __init__(self, folder: Path, catalog_uri: str | None, *, old_columns: bool) -> None:
        if catalog_uri:
            self.catalog = RestCatalog("lake", uri=catalog_uri)
        else:
            self.catalog = SqlCatalog(
                "lake", uri=f"sqlite:///{folder}/catalog.db", warehouse=f"file://{folder}/warehouse"
            )
        self.old_columns = old_columns
        self.lock = threading.RLock()
        # A view is its SQL.
        self.databases: dict[tuple[str, str], MutableMapping[str, Table | str]] = {}
        self.add_database(ICEBERG, "lake")
        self.add_database(NATIVE, "lake")
        self.catalog.create_namespace_if_not_exists("tables")
        self.created = 0
        # The server remembers a database that another tool has taken away, and then finds no tables in it.
        self.remembered: set[tuple[str, str]] = set()
        self.last_read: dict[tuple[str, int], pa.Table] = {}

    def add_database(self, catalog: str, name: str) -> None:
        is_namespace = catalog == ICEBERG and isinstance(self.catalog, RestCatalog)
        self.databases.setdefault((catalog, name), Namespace(self.catalog, name) if is_namespace else {})

    def check_catalog(self, catalog: str) -> None:
        if catalog not in (ICEBERG, NATIVE):
            raise SqlError(f"Unknown catalog '{catalog}'", 5078)

    def database(self, catalog: str, name: str) -> MutableMapping[str, Table | str]:
        self.check_catalog(catalog)
        if (catalog, name) not in self.databases.keys() | self.remembered:
            raise SqlError(f"Unknown database '{name}'", 5501)
        return self.databases.get((catalog, name), {})

    def create(self, schema: Schema | pa.Schema, partitions: list[str], properties: dict[str, str]) -> Table:
        self.created += 1
        if isinstance(schema, Schema):
            schema = _numbered(schema)
        table = self.catalog.create_table(("tables", f"t{self.created}"), schema, properties=properties)
        if partitions:
            with table.update_spec() as spec:
                for name in partitions:
                    spec.add_identity(name)
        return table

    def read(self, table: Table, snapshot_id: int | None) -> pa.Table:
        """Read a snapshot, with its own columns or with today's."""
        snapshot = table.current_snapshot() if snapshot_id is None else table.snapshot_by_id(snapshot_id)
        if snapshot is None and snapshot_id is not None:
            raise SqlError(f"Iceberg snapshot ID does not exists: {snapshot_id}")
        if snapshot is None:
            return arrow_schema(table.schema()).empty_table()
        key = (table.location(), snapshot.snapshot_id)
        if key not in self.last_read:
            self.last_read = dict(list(self.last_read.items())[-15:])
            self.last_read[key] = table.scan(snapshot_id=snapshot.snapshot_id).to_arrow()
        rows, then = self.last_read[key], table.schemas()[snapshot.schema_id]
        if snapshot_id is not None and self.old_columns:
            return rows
        by_id, today = dict(zip((f.field_id for f in then.fields), rows.columns, strict=True)), table.schema()
        columns = [by_id.get(field.field_id, pa.nulls(rows.num_rows)) for field in today.fields]
        return pa.table(columns, names=[field.name for field in today.fields]).cast(arrow_schema(today))


def _numbered(schema: Schema) -> Schema:
    """Give the fields distinct ids, which creating a table takes for granted."""
    ids = iter(range(1, 1 << 30))

    def renumber(kind: types.IcebergType) -> types.IcebergType:
        match kind:
            case types.ListType():
                return types.ListType(next(ids), renumber(kind.element_type), element_required=False)
            case types.MapType():
                return types.MapType(next(ids), renumber(kind.key_type), next(ids), renumber(kind.value_type), False)
            case types.StructType():
                fields = (types.NestedField(next(ids), f.name, renumber(f.field_type), doc=f.doc) for f in kind.fields)
                return types.StructType(*fields)
        return kind

    return Schema(*renumber(schema.as_struct()).fields)
