"""Privileges, as a Databend server checks them.

Users, roles, grants and ownership are the real engine's. But each of its embedded sessions is root, so the checks
are made here, on the statements that Lookback sends. Any other statement is refused.
"""

import re
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field

from .databend_sql import NAME, STRING, Query, failure, string, unquote

# The system tables that need no grant.
_ALLOWED = {"catalogs", "columns", "databases", "databases_with_history", "dictionaries", "tables", "views"}
_ALLOWED |= {"tables_with_history", "views_with_history", "password_policies", "streams", "streams_terse"}
_ALLOWED |= {"virtual_columns", "users", "roles", "stages", "one", "processes", "user_functions", "procedures"}
_ALLOWED |= {"functions", "indexes"}
# The only table functions that need a grant.
_SUPER_FUNCTIONS = {"fuse_amend", "set_cache_capacity"}
_ON_TABLES = {"SELECT", "INSERT", "UPDATE", "DELETE", "CREATE", "DROP", "ALTER"}

_PATH = rf"(?:(?P<database>{NAME})\.)?(?P<table>{NAME})"
_SOURCES = re.compile(rf"{STRING}|\b(?:FROM|JOIN)\s+{_PATH}(?P<call>\()?|{NAME}", re.IGNORECASE)
_GRANT = re.compile(r"GRANT (\S+) ON (?:\*\.\*|'default'\.'([^']*)'\.(?:\*|'(.*)')) TO ")
_STATEMENTS = [
    (r"SET GLOBAL\b|KILL\b", ["SUPER"]),
    (r"\(*\s*(SELECT|WITH|SET|UNSET|BEGIN|COMMIT|ROLLBACK|USE|SHOW)\b", []),
    (rf"DESC(RIBE)? {_PATH}", ["SELECT"]),
    (rf"INSERT OVERWRITE {_PATH}", ["INSERT", "DELETE"]),
    (rf"INSERT INTO {_PATH}", ["INSERT"]),
    (rf"DELETE FROM {_PATH}", ["DELETE"]),
    (rf"CREATE TABLE {_PATH}", ["CREATE"]),
    (rf"ALTER TABLE {_PATH} RENAME TO\b", ["ALTER", "DROP", "CREATE"]),
    (rf"ALTER TABLE {_PATH} FLASHBACK\b", None),
    (rf"ALTER TABLE {_PATH}", ["ALTER"]),
    (rf"DROP TABLE (IF EXISTS )?{_PATH}", ["DROP"]),
    (rf"OPTIMIZE TABLE {_PATH}", ["SUPER"]),
]

# A privilege on a database and a table. None stands for all of them.
Grant = tuple[str, str | None, str | None]


@dataclass
class Account:
    name: str
    role: str
    grants: set[Grant] = field(default_factory=set)
    # Only the user's own grants and those of its current role let it create a table.
    creating: set[Grant] = field(default_factory=set)

    def has(self, privilege: str, database: str | None, table: str | None) -> bool:
        if privilege == "SELECT" and (database == "information_schema" or (database == "system" and table in _ALLOWED)):
            return True
        held = self.creating if privilege == "CREATE" else self.grants
        return bool(held & {(privilege, None, None), (privilege, database, None), (privilege, database, table)})

    def sees(self, database: str) -> bool:
        return any(privilege in _ON_TABLES and on in (None, database) for privilege, on, _ in self.grants)

    def hide_tables(self, sql: str) -> str:
        """Have the lists of tables show only those on which the account has some privilege."""
        tests = {"false"}
        for privilege, database, table in self.grants:
            if privilege not in _ON_TABLES:
                continue
            if database is None or (table is None and f"WHERE database = {string(database)}" in sql):
                return sql
            tests.add(f"(database = {string(database)}" + (f" AND name = {string(table)})" if table else ")"))
        seen = " OR ".join(sorted(tests))
        return re.sub(r"FROM system\.(tables|views)\b", lambda m: f"FROM (SELECT * {m[0]} WHERE {seen})", sql)


class Accounts:
    def __init__(self, query: Query) -> None:
        self.query = query
        # The one session behind `query` takes one statement at a time.
        self.lock = threading.Lock()
        self.known: dict[str, Account] = {}

    def forget_after(self, sql: str) -> None:
        if re.match(r"(GRANT|REVOKE|(ALTER|DROP) (USER|ROLE|DATABASE))\b", sql, re.IGNORECASE):
            self.known = {}

    def find(self, name: str) -> Account | None:
        """Give the account, if it can log in over the MySQL protocol."""
        known = self.known
        if account := known.get(name):
            return account
        with self.lock:
            if account := self._load(name):
                known[name] = account
        return account

    def _load(self, name: str) -> Account | None:
        users = self.query(f"SELECT default_role, auth_type FROM system.users WHERE name = {string(name)}")
        if not users or users[0][1] == "sha256_password":
            return None
        role = users[0][0] or "public"
        of_role = self._grants("role", role, expanded=False)
        account = Account(name, role, self._grants("user", name), of_role | self._grants("user", name, expanded=False))
        if not of_role <= account.grants:
            # A grant can be missing from the engine's cache of roles, if another session reloaded that at the same moment.
            self.query(f"CREATE ROLE IF NOT EXISTS {string(role)}")
            account.grants = self._grants("user", name)
        return account

    def _grants(self, kind: str, name: str, *, expanded: bool = True) -> set[Grant]:
        grants = set()
        listing = f"SELECT grants FROM show_grants('{kind}', {string(name)})"
        for (text,) in self.query(f"SETTINGS (enable_expand_roles = {int(expanded)}) {listing}"):
            if m := _GRANT.match(text):
                whole = _ON_TABLES | ({"SUPER"} if m[2] is None else set())
                privileges = whole if m[1] in ("ALL", "OWNERSHIP") else m[1].split(",")
                grants |= {(privilege, m[2], m[3]) for privilege in privileges}
        return grants

    def check(self, name: str, sql: str, query: Query) -> None:
        """Refuse a statement that the account may not run."""
        if listed := re.match(rf"SHOW TABLES FROM ({NAME})", sql, re.IGNORECASE):
            if not self.find(name).sees(unquote(listed[1])):
                query(sql)  # a missing database is reported as that
                raise _denied(f"User '{name}'@'%' does not have the required privileges for database {listed[1]}")
            return
        for privilege, database, table in _needs(sql, query):
            if self.find(name).has(privilege, database, table):
                continue
            # The account may have come to own the table meanwhile.
            self.known.pop(name, None)
            if self.find(name).has(privilege, database, table):
                continue
            if table and privilege != "CREATE":
                query(f"DESC `{database}`.`{table}`")  # a missing table is reported as that
            on = f"'default'.'{database}'.'{table}'" if table else "*.*"
            raise _denied(f"privilege [{privilege.title()}] is required on {on} for user '{name}'@'%'")


def _denied(text: str) -> Exception:
    return failure("PermissionDenied", 1063, f"Permission denied: {text}")


def _needs(sql: str, query: Query) -> Iterator[Grant]:
    def path(match: re.Match[str]) -> tuple[str | None, str | None]:
        if not match.groupdict().get("table"):
            return None, None
        database = unquote(match["database"]) if match["database"] else query("SELECT database()")[0][0]
        return database, unquote(match["table"])

    sql = re.sub(r"^EXPLAIN\s+", "", sql, flags=re.IGNORECASE)
    found = ((match, needed) for shape, needed in _STATEMENTS if (match := re.match(shape, sql, re.IGNORECASE)))
    statement, privileges = next(found, (None, None))
    if privileges is None:
        raise _denied("the test server lets only root run this statement")
    for privilege in privileges:
        yield (privilege, *path(statement))
    for source in _SOURCES.finditer(sql):
        if source["table"] and not source["call"]:
            yield ("SELECT", *path(source))
        elif source["table"] in _SUPER_FUNCTIONS:
            yield ("SUPER", None, None)
