"""A stand-in for StarRocks over real Iceberg tables. It rejects the SQL that it does not know."""

import re
import time
from pathlib import Path

import sqlglot
from pyiceberg.table import Table
from sqlglot import exp

from .encode import Encoder
from .lake import ICEBERG, Lake
from .simulated import Troubles
from .starrocks_accounts import Accounts, denied
from .starrocks_alter import NAME, unquote
from .starrocks_query import open_duckdb, with_ascii_lower
from .starrocks_tables import PATH, Tables, unknown
from .wire import ROOT, Result, SqlError

_VARIABLES = {"time_zone", "query_timeout", "insert_timeout", "sql_select_limit", "autocommit", "names", "sql_mode"}
_VARIABLES |= {"enable_materialized_view_rewrite", "enable_query_cache", "custom_query_id"}
_VARIABLES |= {"enable_spill", "new_planner_optimize_timeout"}
_LATER_VARIABLES = {"cbo_extract_common_plan", "lower_upper_support_utf8"}


class StarRocks:
    banner = "8.0.33"
    path = f"{ICEBERG}/lake"
    no_prepare = SqlError("This command is not supported in the prepared statement protocol yet", 1295)
    first_accounts = (
        "CREATE ROLE stewards",
        "GRANT USAGE ON CATALOG iceberg TO ROLE stewards",
        "GRANT SELECT, ALTER, DROP, INSERT, DELETE ON ALL TABLES IN DATABASE lake TO ROLE stewards",
        "GRANT CREATE TABLE ON DATABASE lake TO ROLE stewards",
        "CREATE USER steward IDENTIFIED BY '' DEFAULT ROLE stewards",
        "CREATE USER reader IDENTIFIED BY ''",
        "GRANT USAGE ON CATALOG iceberg TO USER reader",
        "GRANT SELECT ON ALL TABLES IN DATABASE lake TO USER reader",
    )

    def __init__(self, folder: Path, mode: str, catalog_uri: str | None) -> None:
        self.mode, self.lake, self.duckdb = mode, Lake(folder, catalog_uri, old_columns=mode != "3.4"), open_duckdb()
        self.variables = _VARIABLES | (set() if mode == "3.4" else _LATER_VARIABLES)
        self.global_settings: dict[str, str] = {}
        self.sessions: dict[int, Session] = {}
        # What the server still sees of tables written from outside, by location.
        self.cached: dict[str, Table] = {}
        self.accounts = Accounts()
        self.troubles = Troubles()

    def admits(self, user: str) -> bool:
        return user == ROOT or user in self.accounts.users

    def refusal(self, user: str) -> SqlError:
        return SqlError(f"Access denied for user '{user}'", 1045)

    def connect(self, number: int, user: str) -> "Session":
        self.sessions[number] = Session(self, number, user)
        return self.sessions[number]

    def use(self, database: str) -> str:
        return f"USE {database}"


class Session:
    def __init__(self, engine: StarRocks, number: int, user: str) -> None:
        self.engine, self.lake, self.number, self.user = engine, engine.lake, number, user
        self.tables = Tables(engine, user)
        self.settings = dict(engine.global_settings)
        self.running: str | None = None

    def close(self) -> None:
        del self.engine.sessions[self.number]

    def execute(self, sql: str) -> Result | None:
        self.tables.cursor = self.engine.duckdb.cursor()
        self.running = sql
        try:
            return self.engine.troubles.cut(self.user, self._run(sql))
        except SqlError:
            raise
        except Exception as error:
            raise SqlError(f"{type(error).__name__}: {error}") from error
        finally:
            self.running = None
            if not re.match(r"SET\b", sql, re.IGNORECASE):
                self.settings.pop("custom_query_id", None)

    def _run(self, sql: str) -> Result | None:
        accounts = self.engine.accounts
        if self.user == ROOT and (self.engine.troubles.take(sql) or accounts.manage(sql, self.tables.current[0])):
            return None
        if m := re.fullmatch(rf"SHOW GRANTS(?: FOR ROLE '?({NAME})'?)?", sql, re.IGNORECASE):
            return accounts.show(self.user, m[1] and unquote(m[1]))
        if re.match(r"(SET|USE|KILL)\b|SHOW PROCESSLIST|SELECT (@@|\w+\(\)$)", sql, re.IGNORECASE):
            return self._about_session(sql)
        if re.match(r"\(*\s*(SELECT|WITH)\b", sql, re.IGNORECASE):
            return self._select(sqlglot.parse_one(sql, "starrocks"))
        with self.lake.lock:
            if re.match(r"(SHOW|DESC|DESCRIBE)\b", sql, re.IGNORECASE):
                return self.tables.show(sql)
            self.tables.change(sql)
        return None

    def _select(self, query: exp.Expression) -> Result:
        self._check_limits(query)
        if self.settings.get("lower_upper_support_utf8") != "true":
            query = with_ascii_lower(query)
        rows = self.tables.select(query)
        if "sql_select_limit" in self.settings and not query.args.get("limit"):
            rows = rows.slice(0, min(rows.num_rows, int(self.settings["sql_select_limit"])))
        return Encoder(databend=False).result(rows)

    def _check_limits(self, query: exp.Expression) -> None:
        troubles = self.engine.troubles
        planning = int(self.settings.get("new_planner_optimize_timeout", 3000))
        if troubles.has(self.user, "slow planning") and query.find(exp.Version) and planning <= 3000:
            raise SqlError(f"StarRocks planner use long time {planning} ms in logical phase")
        spills = self.settings.get("enable_spill") == "true"
        if troubles.has(self.user, "little memory") and query.find(exp.Group) and not spills:
            raise SqlError("Memory of process exceed limit. Mem usage has exceed the limit of BE")

    def _neighbours(self) -> list["Session"]:
        """The sessions of this one's front end."""
        return [self] if self.engine.troubles.has(self.user, "load balancer") else list(self.engine.sessions.values())

    def _kill(self, target: str) -> None:
        """A query's name is looked for on every front end, and a connection's number only on this one."""
        if target.isdigit():
            victims = [session for session in self._neighbours() if session.number == int(target)]
            missing = SqlError(f"Unknown thread id: {target}", 1094)
        else:
            sessions = list(self.engine.sessions.values())
            victims = [session for session in sessions if session.settings.get("custom_query_id") == target[1:-1]]
            missing = SqlError(f"Unknown query id: {target[1:-1]}", 1365)
        if not victims:
            raise missing
        if self.user not in (ROOT, victims[0].user):
            raise denied("OPERATE", "SYSTEM")
        # DuckDB misses an interrupt that comes before it has begun the query.
        doomed = victims[0].running
        while doomed and doomed.startswith("SELECT") and victims[0].running is doomed:
            victims[0].tables.cursor.interrupt()
            time.sleep(0.01)

    def _about_session(self, sql: str) -> Result | None:
        if m := re.fullmatch(rf"(?:USE {PATH}|SET CATALOG ({NAME}))", sql, re.IGNORECASE):
            self.tables.current = self.tables.path(m[1], 2) if m[1] else [unquote(m[2]), "lake"]
            self.lake.database(*self.tables.current)
        elif m := re.fullmatch(r"SET (?:SESSION |(GLOBAL) )?(\w+)[ =]*'?(.*?)'?", sql, re.IGNORECASE):
            name = m[2].lower()
            if name not in self.engine.variables:
                raise SqlError(f"Unknown system variable '{name}'", 1193)
            self.settings[name] = m[3]
            if m[1]:
                self.engine.global_settings[name] = m[3]
        elif m := re.fullmatch(r"KILL QUERY (\d+|'.*')", sql, re.IGNORECASE):
            self._kill(m[1])
        elif sql.upper() == "SHOW PROCESSLIST":
            sessions = [session for session in self._neighbours() if self.user in (ROOT, session.user)]
            return Result.of("Id,User,Info", [(session.number, session.user, session.running) for session in sessions])
        else:
            version = {"3.4": "3.4.1", "4.1": "4.1.5"}[self.engine.mode] + "-standin"
            values = {"connection_id()": self.number, "current_version()": version, "version()": self.engine.banner}
            values |= {"database()": self.tables.current[1], "@@version_comment": version}
            values |= {"current_role()": ", ".join(sorted(self.engine.accounts.default_roles[self.user])) or "NONE"}
            if (asked := sql.split()[1].lower()) not in values:
                raise unknown(sql)
            return Result.of(asked, [[values[asked]]])
        return None
