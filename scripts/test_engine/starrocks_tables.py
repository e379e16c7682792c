"""The stand-in's statements about databases and tables, as one session runs them."""

import copy
import re
from collections.abc import Callable, MutableMapping
from functools import partial
from typing import TYPE_CHECKING

import pyarrow as pa
import sqlglot
from pyiceberg.schema import Schema
from pyiceberg.table import Table
from sqlglot import exp
from sqlglot.optimizer.qualify_tables import qualify_tables

from . import lake_writes
from .lake import ICEBERG, NATIVE, arrow_schema, new_fields, shown_type
from .lake_metadata import files_of_rows, metadata_table
from .starrocks_accounts import denied
from .starrocks_alter import NAME, PROPERTY, alter, unquote
from .starrocks_query import translate
from .starrocks_scan import scan, uses_file_column
from .wire import ROOT, Result, SqlError

if TYPE_CHECKING:
    from .starrocks import StarRocks

PATH = rf"({NAME}(?:\.{NAME}){{0,2}})"
# The server holds every account to this. Here root stands for other engines too, which have no such limit.
_EXPR_CHILDREN_LIMIT = 10_000
_INSERTS = {
    "insert into": lake_writes.append,
    "insert overwrite": lake_writes.overwrite_partitions,
    "/* delete, then append */ insert overwrite": lake_writes.delete_then_append,
}


class Tables:
    def __init__(self, engine: "StarRocks", user: str) -> None:
        self.engine, self.lake, self.user = engine, engine.lake, user
        self.current = [ICEBERG, "lake"]
        self.cursor = engine.duckdb.cursor()

    def path(self, text: str, length: int = 3) -> list[str]:
        parts = [unquote(part) for part in re.findall(NAME, text)]
        return self.current[: length - len(parts)] + parts

    def _find(self, path: list[str]) -> Table | str:
        if (table := self.lake.database(*path[:2]).get(path[2])) is None:
            raise SqlError(f"Unknown table '{path[1]}.{path[2]}'", 5502)
        return table

    def _locate(self, table: exp.Table) -> list[str]:
        return [table.catalog or self.current[0], table.db or self.current[1], table.name]

    def _allowed(self, text: str, *privileges: str) -> Table | str:
        """Find a table on which the account has one of the privileges, or any if none is named."""
        path = self.path(text)
        table = self._find(path)
        if privileges:
            self.engine.accounts.require(self.user, path, *privileges)
        elif not self._sees(*path):
            raise denied("ANY", f"TABLE {path[2]}")
        return table

    def _sees(self, *path: str) -> bool:
        return self.engine.accounts.sees(self.user, *path)

    def show(self, sql: str) -> Result:
        def match(pattern: str) -> re.Match[str] | None:
            return re.fullmatch(pattern, sql, re.IGNORECASE)

        if match("SHOW CATALOGS"):
            rows = [(NATIVE, "Internal", None), *([(ICEBERG, "Iceberg", None)] if self._sees(ICEBERG) else [])]
            return Result.of("Catalog,Type,Comment", rows)
        if m := match(rf"SHOW DATABASES(?: FROM ({NAME}))?"):
            catalog = unquote(m[1] or self.current[0])
            self.lake.check_catalog(catalog)
            names = [name for within, name in self.lake.databases if within == catalog]
            return Result.of("Database", [[name] for name in names if self._sees(catalog, name)])
        if m := match(rf"SHOW (FULL )?TABLES(?: FROM {PATH})?"):
            database = self.path(m[2] or "", 2)
            tables = sorted(item for item in self.lake.database(*database).items() if self._sees(*database, item[0]))
            # Only the server's own views are listed as such.
            view = "VIEW" if database[0] == NATIVE else "BASE TABLE"
            rows = [(name, view if isinstance(table, str) else "BASE TABLE") for name, table in tables]
            return Result.of("Tables,Table_type", rows) if m[1] else Result.of("Tables", [row[:1] for row in rows])
        if m := match(rf"SHOW CREATE TABLE {PATH}"):
            name = self.path(m[1])[2]
            return Result.of("Table,Create Table", [(name, self._definition(name, self._allowed(m[1])))])
        if m := match(rf"DESC(?:RIBE)? {PATH}"):
            return Result.of("Field,Type,Null", [(*column, "Yes") for column in self._columns(self._allowed(m[1]))])
        raise unknown(sql)

    def _definition(self, name: str, table: Table | str) -> str:
        if isinstance(table, str):
            return f"CREATE VIEW `{name}` AS {table}"
        columns = ", ".join(f"`{column}` {kind}" for column, kind in self._columns(table))
        properties = ", ".join(f'"{k}" = "{v}"' for k, v in {"location": table.location(), **table.properties}.items())
        return f"CREATE TABLE `{name}` ({columns})\nPROPERTIES ({properties});"

    def change(self, sql: str) -> None:
        """Run one of the statements that Lookback sends. The others are for root alone."""

        def match(pattern: str) -> re.Match[str] | None:
            return re.fullmatch(pattern, sql, re.IGNORECASE | re.DOTALL)

        if m := match(rf"REFRESH EXTERNAL TABLE {PATH}"):
            self._refresh(self.path(m[1]))
        elif m := match(rf"DROP (?:TABLE|VIEW) (IF EXISTS )?{PATH}(?: FORCE)?"):
            path = self.path(m[2])
            if not m[1] or path[2] in self.lake.database(*path[:2]):
                self._allowed(m[2], "DROP")
                del self.lake.database(*path[:2])[path[2]]
        elif m := match(rf"ALTER TABLE {PATH} RENAME ({NAME})"):
            path = self.path(m[1])
            self._vacant([*path[:2], unquote(m[2])])[unquote(m[2])] = self._allowed(m[1], "ALTER")
            del self.lake.database(*path[:2])[path[2]]
        elif m := match(rf"ALTER TABLE {PATH}\s+(.*)"):
            self._alter(self._allowed(m[1], "ALTER"), m[2])
        elif m := match(rf"CREATE TABLE (IF NOT EXISTS )?{PATH}\s*(.*)"):
            path = self.path(m[2])
            self.engine.accounts.require(self.user, path[:2], "CREATE TABLE")
            if not (m[1] and path[2] in self.lake.database(*path[:2])):
                self._create(path, m[3])
        elif m := match(rf"TRUNCATE TABLE {PATH}"):
            self._rewrite(self._allowed(m[1], "DELETE"), "TRUNCATE TABLE edited")
        elif self.user != ROOT and (m := match(rf"INSERT INTO {PATH}\s.*")):
            self._allowed(m[1], "INSERT")
            self._write(sql)
        elif self.user == ROOT:
            self._write(sql)
        else:
            raise denied("OPERATE", "SYSTEM")

    def _write(self, sql: str) -> None:
        def match(pattern: str) -> re.Match[str] | None:
            return re.fullmatch(pattern, sql, re.IGNORECASE | re.DOTALL)

        inserts = "|".join(map(re.escape, _INSERTS))
        if m := match(rf"/\* outside \*/ (INSERT (?:INTO|OVERWRITE) {PATH}.*)"):
            table = self._find(self.path(m[2]))
            seen = self._as_cached(table)
            self._write(m[1])
            self.engine.cached[table.location()] = seen
        elif m := match(rf"CREATE DATABASE (IF NOT EXISTS )?{PATH}"):
            if (key := tuple(self.path(m[2], 2))) in self.lake.databases and not m[1]:
                raise SqlError(f"Can't create database '{key[1]}'; database exists", 1007)
            self.lake.add_database(*key)
        elif m := match(rf"DROP DATABASE (?:IF EXISTS )?{PATH}(?: FORCE)?"):
            self.lake.databases.pop(tuple(self.path(m[1], 2)), None)
        elif m := match(rf"ALTER DATABASE {PATH} RENAME ({NAME})"):
            catalog, name = self.path(m[1], 2)
            self.lake.databases[catalog, unquote(m[2])] = self.lake.databases.pop((catalog, name))
            self.lake.remembered.add((catalog, name))
        elif m := match(rf"CREATE VIEW {PATH} AS (.*)"):
            path, query = self.path(m[1]), sqlglot.parse_one(m[2], "starrocks")
            self._vacant(path)[path[2]] = qualify_tables(query, db=path[1], catalog=path[0]).sql("starrocks")
        elif m := match(rf"INSERT INTO {PATH} FOR VERSION AS OF ({NAME}) (VALUES\b.*)"):
            self._insert_on_branch(self._find(self.path(m[1])), unquote(m[2]), m[3])
        elif m := match(rf"({inserts}) {PATH}\s*(?:\(((?:\s*{NAME}\s*,?)+)\))?\s*((?:VALUES|SELECT|WITH)\b.*)"):
            self._insert(self._find(self.path(m[2])), m[3], m[4], _INSERTS[m[1].lower()])
        elif m := match(rf"(?:DELETE FROM|UPDATE|MERGE INTO) {PATH}(.*)"):
            self._rewrite(self._find(self.path(m[1])), sql[: m.start(1)] + "edited" + m[2])
        else:
            raise unknown(sql)

    def _refresh(self, path: list[str]) -> None:
        self.engine.accounts.require(self.user, path, "ALTER", *([] if self.engine.mode == "3.4" else ["REFRESH"]))
        if path[2] not in self.lake.database(*path[:2]):
            raise SqlError(f"table {'.'.join(path)} not exists")
        if isinstance(table := self._find(path), str):
            raise SqlError(
                f"can not refresh external table {'.'.join(path)}, "
                "do not support refresh external table which type is ICEBERG_VIEW"
            )
        self.engine.cached.pop(table.location(), None)
        if self.engine.troubles.has(self.user, "front end down"):
            raise SqlError("refresh external table failed: refresh fe second failed: Connection refused;", 5074)

    def _alter(self, table: Table, clause: str) -> None:
        moves_a_ref = re.search(r"\b(TAG|BRANCH|fast_forward)\b", clause, re.IGNORECASE)
        if self.engine.cached.pop(table.location(), None) and moves_a_ref:
            raise SqlError("Table metadata refresh is required")
        # The server passes on only the cause of Iceberg's "commit state unknown", without its name.
        if self.engine.troubles.strikes(self.user, "unsure rollback"):
            raise SqlError("Service failed: 504: Gateway Timeout")
        alter(table, clause, self.engine.mode)
        if self.engine.troubles.strikes(self.user, "unsure commit"):
            raise SqlError("Service failed: 504: Gateway Timeout")

    def _as_cached(self, table: Table) -> Table:
        return self.engine.cached.get(table.location()) or copy.copy(table)

    def _columns(self, table: Table | str) -> list[tuple[str, str]]:
        if isinstance(table, str):
            view = self.cursor.sql(translate(sqlglot.parse_one(table, "starrocks"), self.cursor, self._read))
            kinds = [exp.DataType.build(str(kind), dialect="duckdb").sql("starrocks") for kind in view.types]
            return list(zip(view.columns, kinds, strict=True))
        return [(field.name, field.doc or shown_type(field.field_type)) for field in table.schema().fields]

    def _vacant(self, path: list[str]) -> MutableMapping[str, Table | str]:
        if path[2] in (tables := self.lake.database(*path[:2])):
            raise SqlError(f"Table '{path[2]}' already exists", 1050)
        return tables

    def _create(self, path: list[str], definition: str) -> None:
        tables = self._vacant(path)
        if m := re.fullmatch(r"AS\s+(.*)", definition, re.IGNORECASE | re.DOTALL):
            rows = self.select(sqlglot.parse_one(m[1], "starrocks"))
            tables[path[2]] = self.lake.create(rows.schema, [], {})
            lake_writes.append(tables[path[2]], rows)
            return
        m = re.fullmatch(
            r"(\(.*?\))\s*(?:PARTITION BY \(([^)]*)\))?\s*(?:PROPERTIES ?\((.*)\))?",
            definition,
            re.IGNORECASE | re.DOTALL,
        )
        if not m:
            raise unknown(definition)
        schema = Schema(*new_fields(m[1][1:-1], native=path[0] == NATIVE))
        partitions = [unquote(name) for name in re.findall(NAME, m[2] or "")]
        tables[path[2]] = self.lake.create(schema, partitions, dict(PROPERTY.findall(m[3] or "")))

    def _edit(self, rows: pa.Table, statement: str) -> pa.Table:
        """Run a DuckDB statement on a copy of the rows, which it knows as `edited`."""
        self.cursor.register("original", rows)
        self.cursor.execute("CREATE OR REPLACE TEMP TABLE edited AS FROM original")
        self.cursor.execute(statement)
        return self.cursor.sql("FROM edited").to_arrow_table()

    def _insert(self, table: Table, names: str | None, source: str, write: Callable[[Table, pa.Table], None]) -> None:
        self.engine.cached.pop(table.location(), None)
        listed = ", ".join(
            exp.to_identifier(unquote(name), quoted=True).sql() for name in re.findall(NAME, names or "")
        )
        query = sqlglot.parse_one(f"INSERT INTO t {source}", "starrocks").expression
        if self.user != ROOT and isinstance(query, exp.Values) and len(query.expressions) > _EXPR_CHILDREN_LIMIT:
            raise SqlError(
                f"Getting syntax error. Detail message: The inserted rows are {len(query.expressions)} "
                f"exceeded the maximum limit {_EXPR_CHILDREN_LIMIT}"
            )
        insert = f"INSERT INTO edited {f'({listed})' if listed else ''} {translate(query, self.cursor, self._read)}"
        write(table, self._edit(arrow_schema(table.schema()).empty_table(), insert))

    def _insert_on_branch(self, table: Table, branch: str, source: str) -> None:
        """The server may go on seeing the branch as it was before the write, until the next refresh."""
        if branch not in table.refs():
            raise SqlError(f"Cannot find snapshot with reference name: {branch}")
        seen = copy.copy(table)
        self._insert(table, None, source, partial(lake_writes.append_to_branch, branch))
        self.engine.cached[table.location()] = seen

    def _rewrite(self, table: Table, sql: str) -> None:
        """TRUNCATE, DELETE, UPDATE and MERGE work in both modes, as the writes of some other engine."""
        statement = sqlglot.transpile(sql, "starrocks", "duckdb")[0]

        def deleted(rows: pa.Table) -> list[int]:
            numbered = rows.append_column("file_position", pa.array(range(rows.num_rows)))
            kept = self._edit(numbered, statement)["file_position"].to_pylist()
            return sorted(set(range(rows.num_rows)) - set(kept))

        if statement.startswith("DELETE") and table.properties.get("write.delete.mode") == "merge-on-read":
            lake_writes.delete_positions(table, deleted)
        else:
            lake_writes.overwrite(table, self._edit(self.lake.read(table, None), statement))

    def select(self, query: exp.Expression) -> pa.Table:
        with self.lake.lock:
            sql = translate(query, self.cursor, self._read)
        return self.cursor.sql(sql).to_arrow_table()

    def _read(self, reference: exp.Table) -> tuple[pa.Table, list[str]] | exp.Expression:
        path, version = self._locate(reference), reference.args.get("version")
        path[2], _, suffix = path[2].partition("$")
        table, snapshot = self._find(path), None
        # The server checks no privilege on a metadata table.
        if not suffix:
            self.engine.accounts.require(self.user, path, "SELECT")
        if (version or suffix) and (path[0] == NATIVE or isinstance(table, str)):
            raise SqlError("Unsupported table type for temporal clauses, table type: OLAP")
        if isinstance(table, str):
            return sqlglot.parse_one(table, "starrocks")
        table = self._as_cached(table)
        if version and version.expression.is_string:
            if (ref := table.refs().get(version.expression.name)) is None:
                raise SqlError(f"Cannot find snapshot with reference name: {version.expression.name}")
            snapshot = ref.snapshot_id
        elif version:
            snapshot = int(version.expression.sql())
        if suffix:
            return metadata_table(table, suffix, snapshot), []
        rows = self.lake.read(table, snapshot)
        if self.engine.mode != "3.4" and uses_file_column(reference) and "_file" not in rows.schema.names:
            rows = rows.append_column("_file", files_of_rows(table, snapshot))
        return scan(rows, reference), [field.name for field in table.schema().fields if field.doc == "JSON"]


def unknown(sql: str) -> SqlError:
    return SqlError(f"Getting syntax error. The stand-in does not know: {sql[:200]}")
