"""A MySQL front for the real, embedded Databend. SQL passes through, apart from what only a server has."""

import re
from pathlib import Path

import databend
import pyarrow as pa

from . import wire
from .databend_tags import Tags, failure
from .encode import Encoder

_READ = re.compile(r"\(*\s*(SELECT|WITH|SHOW|DESC|DESCRIBE|EXPLAIN)\b", re.IGNORECASE)
_HARMLESS = re.compile(r"(SET|UNSET|USE|BEGIN|COMMIT|ROLLBACK)\b", re.IGNORECASE)
_SWALLOWED = re.compile(r"START TRANSACTION|SET (SESSION|NAMES|AUTOCOMMIT|@@)", re.IGNORECASE)
_VARIABLE = re.compile(r"SELECT (@@[\w.]+)", re.IGNORECASE)


class Databend:
    banner = "8.0.90-v1.2.895-nightly"
    path = "default"
    no_prepare = wire.SqlError("Prepare is not support in Databend.", 1105)

    def __init__(self, folder: Path, *, tags: bool) -> None:
        self.data = str(folder / "data")
        self.sessions: set[str] = set()
        self.tags = Tags(Session(self, "root").rows) if tags else None

    def connect(self, number: int, user: str) -> "Session":
        return Session(self, user)

    def use(self, database: str) -> str:
        return f"USE `{database}`"


class Session:
    def __init__(self, engine: Databend, user: str) -> None:
        self.engine, self.user = engine, user
        self.context = databend.SessionContext(data_path=engine.data)
        self.id = self.rows("SELECT connection_id()")[0][0]
        engine.sessions.add(self.id)

    def close(self) -> None:
        self._run("ROLLBACK")
        self.engine.sessions.discard(self.id)

    def rows(self, sql: str) -> list[tuple[object, ...]]:
        table = self._run(sql)
        return list(zip(*(column.to_pylist() for column in table.columns), strict=True)) if table else []

    def execute(self, sql: str) -> wire.Result | None:
        if _SWALLOWED.match(sql):
            return None
        if variable := _VARIABLE.match(sql):
            return wire.Result.of(variable[1], [[134217728 if "max_allowed_packet" in sql else 0]])
        if self.user == wire.READER and not (_READ.match(sql) or _HARMLESS.match(sql)):
            raise failure(
                "PermissionDenied", 1063, f"Permission denied: a privilege is required for user '{self.user}'"
            )
        # The embedded engine has no cluster node, so it can neither list nor stop a session.
        if re.match(r"KILL\b", sql, re.IGNORECASE):
            return None
        if asked := re.fullmatch(r"SELECT id FROM system\.processes WHERE id = '(.*)'", sql):
            return wire.Result.of("id", [[asked[1]]] if asked[1] in self.engine.sessions else [])
        if self.engine.tags:
            if self.engine.tags.alter(sql, self.rows):
                return None
            sql = self.engine.tags.rewrite(sql, self.rows)
        elif Tags.alters(sql):
            # The package panics here, where a server without a licence says this.
            raise failure("LicenseKeyInvalid", 1402, "Need Commercial License")
        table = self._run(sql)
        if table is None or not table.num_columns:
            return None
        return Encoder(databend=True).result(self._readable(sql, table))

    def _run(self, sql: str) -> pa.Table | None:
        try:
            planned = self.context.sql(sql)
            if _READ.match(sql):
                return planned.arrow()
            batches = planned.to_py_arrow()
            return pa.Table.from_batches(batches) if batches else None
        except BaseException as error:  # a Rust panic is no Exception
            text = re.sub(r"^(DataFrame collect error|Error): |\s*<Backtrace.*", "", str(error), flags=re.DOTALL)
            raise wire.SqlError(text, 1105) from error

    def _readable(self, sql: str, table: pa.Table) -> pa.Table:
        """Read again, as text, the columns that Arrow holds in Databend's internal form."""
        kinds = [(field.metadata or {}).get(b"Extension") for field in table.schema]
        if not table.num_rows or not set(kinds) - {None, b"Vector"}:
            return table
        forms = {None: "{}", b"Vector": "{}", b"Bitmap": "if({} IS NULL, NULL, '<bitmap binary>')"}
        names = [f"c{i}" for i in range(len(kinds))]
        texts = [forms.get(kind, "to_string({})").format(name) for kind, name in zip(kinds, names, strict=True)]
        again = self.context.sql(f"SELECT {', '.join(texts)} FROM ({sql}) AS result({', '.join(names)})").arrow()
        return again.rename_columns(table.column_names)
