"""StarRocks queries, translated for DuckDB. What StarRocks is known to refuse is refused."""

from collections.abc import Callable

import duckdb
import pyarrow as pa
from sqlglot import exp

from .wire import SqlError

# Functions that sqlglot does not know. DuckDB has the first three as they are.
_KNOWN = {
    "unix_timestamp",
    "to_json",
    "json_array",
    "unhex",
    "json_query",
    "bitmap_to_string",
    "bitmap_from_string",
    "hll_hash",
    "ascii_lower",
}
_MACROS = """
CREATE MACRO json_query(document, path) AS json_extract(document, path);
CREATE MACRO bitmap_to_string(bitmap) AS bitmap;
CREATE MACRO bitmap_from_string(text) AS text;
CREATE MACRO ascii_lower(text) AS translate(text, 'ABCDEFGHIJKLMNOPQRSTUVWXYZ', 'abcdefghijklmnopqrstuvwxyz');
CREATE MACRO unix_timestamp() AS CAST(floor(epoch(now())) AS BIGINT);
CREATE MACRO finite(number) AS CASE WHEN isfinite(number) THEN number END;
CREATE MACRO hll_hash(value) AS md5(CAST(value AS VARCHAR));
"""

# Gives a table's rows and the names of its JSON columns, or a view's query.
Reader = Callable[[exp.Table], tuple[pa.Table, list[str]] | exp.Expression]


def open_duckdb() -> duckdb.DuckDBPyConnection:
    database = duckdb.connect(config={"autoinstall_known_extensions": False, "enable_external_access": False})
    database.execute(_MACROS)
    return database


def with_ascii_lower(query: exp.Expression) -> exp.Expression:
    """Unless it is told otherwise, StarRocks' lower() leaves every letter beyond ASCII as it is."""
    for call in list(query.find_all(exp.Lower)):
        call.replace(exp.Anonymous(this="ascii_lower", expressions=[call.this]))
    return query


def translate(query: exp.Expression, cursor: duckdb.DuckDBPyConnection, read: Reader) -> str:
    """Return the query in DuckDB's SQL, with the tables that it reads registered on the cursor."""
    query = exp.paren(query.copy(), copy=False)
    for node in list(query.walk()):
        if isinstance(node, exp.Except | exp.Intersect) and not node.args.get("distinct"):
            raise SqlError("EXCEPT and INTERSECT do not support ALL qualifier")
        if isinstance(node, exp.Anonymous) and node.name.lower() == "named_struct":
            pairs = zip(node.expressions[::2], node.expressions[1::2], strict=True)
            fields = [exp.PropertyEQ(this=exp.to_identifier(key.name), expression=value) for key, value in pairs]
            node.replace(exp.Struct(expressions=fields))
        elif isinstance(node, exp.Anonymous) and node.name.lower() not in _KNOWN:
            raise SqlError(f"No matching function with signature: {node.name}")
    _respell_values(query)
    for series in list(query.find_all(exp.TableFromRows)):
        series.replace(exp.Table(this=series.this, alias=series.args.get("alias")))
    common = {cte.alias for cte in query.find_all(exp.CTE)}
    for table in list(query.find_all(exp.Table)):
        if isinstance(table.this, exp.GenerateSeries) or (table.name in common and not table.db):
            continue
        source = read(table)
        if isinstance(source, tuple):
            name, (rows, json_columns) = f"source_{id(table)}", source
            cursor.register(name, rows)
            casts = ", ".join(f'CAST("{column}" AS JSON) AS "{column}"' for column in json_columns)
            sql = f"SELECT * {f'REPLACE ({casts})' if casts else ''} FROM {name}"
        else:
            sql = translate(source, cursor, read)
        alias = exp.TableAlias(this=exp.to_identifier(table.alias_or_name, quoted=True))
        table.replace(exp.Subquery(this=exp.var(sql), alias=alias, joins=table.args.get("joins")))
    for grouped in query.find_all(exp.Select):
        if grouped.args.get("group"):
            _check_grouping(grouped, cursor)
    return query.this.sql("duckdb")


def _respell_values(query: exp.Expression) -> None:
    """StarRocks casts the text of NaN or an infinity to NULL. DuckDB takes no NUL in a statement."""
    for cast in list(query.find_all(exp.Cast)):
        if cast.is_type("float", "double"):
            cast.replace(exp.Anonymous(this="finite", expressions=[cast.copy()]))
    for literal in list(query.find_all(exp.Literal)):
        if literal.is_string and "\0" in literal.name:
            parts = [exp.Literal.string(part) for part in literal.name.split("\0")]
            literal.replace(exp.Anonymous(this="concat_ws", expressions=[exp.var("chr(0)"), *parts]))


def _check_grouping(select: exp.Select, cursor: duckdb.DuckDBPyConnection) -> None:
    keys = select.select(*select.args["group"].expressions, append=False)
    keys.set("having", None)
    keys.set("order", None)
    try:
        kinds = [str(kind) for kind in cursor.sql(keys.sql("duckdb")).types]
    except duckdb.Error:
        return  # grouped by position or by alias
    if any("JSON" in kind or "BLOB" in kind for kind in kinds):
        raise SqlError("Type (nested) percentile/hll/bitmap/json/binary not support group-by")
