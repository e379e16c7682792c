"""ALTER TABLE on an Iceberg table: refs, procedures, columns and properties. One clause to a statement."""

import datetime
import re

from pyiceberg.table import Table
from pyiceberg.table.snapshots import ancestors_of

from .lake import new_fields
from .lake_writes import compact
from .wire import SqlError

NAME = r"(?:(?:`[^`]*`)+|\w+)"
PROPERTY = re.compile(r"""['"]([^'"]+)['"]\s*=\s*['"]([^'"]*)['"]""")
_MILLISECONDS = {"DAYS": 86_400_000, "HOURS": 3_600_000, "MINUTES": 60_000}


def unquote(name: str) -> str:
    """StarRocks drops every backtick from a name, even a doubled one."""
    return name.replace("`", "")


def _age(count: str | None, unit: str | None) -> int | None:
    return int(count) * _MILLISECONDS[unit.upper()] if count and unit else None


def alter(table: Table, clause: str, mode: str) -> None:
    def match(pattern: str) -> re.Match[str] | None:
        return re.fullmatch(pattern, clause, re.IGNORECASE | re.DOTALL)

    age = r"(\d+) (DAYS|HOURS|MINUTES)"
    if m := match(
        rf"CREATE (OR REPLACE )?(TAG|BRANCH) ({NAME})(?: AS OF VERSION (-?\d+))?"
        rf"(?: RETAIN {age})?(?: WITH SNAPSHOT RETENTION {age})?"
    ):
        name, snapshot = unquote(m[3]), int(m[4]) if m[4] else table.metadata.current_snapshot_id
        if snapshot is None:
            raise SqlError("Cannot complete create or replace tag operation, main has no snapshot")
        if name in table.refs() and not m[1]:
            raise SqlError(f"Ref {name} already exists")
        if table.snapshot_by_id(snapshot) is None:
            raise SqlError(f"Cannot set {name} to unknown snapshot: {snapshot}")
        if m[2].upper() == "TAG":
            table.manage_snapshots().create_tag(snapshot, name, _age(m[5], m[6])).commit()
        else:
            table.manage_snapshots().create_branch(snapshot, name, _age(m[5], m[6]), _age(m[7], m[8])).commit()
    elif m := match(rf"DROP TAG (IF EXISTS )?({NAME})"):
        if unquote(m[2]) in table.refs():
            table.manage_snapshots().remove_tag(unquote(m[2])).commit()
        elif not m[1]:
            raise SqlError(f"Tag does not exist: {unquote(m[2])}")
    elif m := match(rf"DROP BRANCH ({NAME})"):
        if unquote(m[1]) not in table.refs():
            raise SqlError(f"Branch does not exist: {unquote(m[1])}")
        table.manage_snapshots().remove_branch(unquote(m[1])).commit()
    elif m := match(r"EXECUTE (\w+)\((.*)\)"):
        _execute(table, m[1].lower(), m[2], mode)
    elif m := match(r"ADD COLUMN (.*)"):
        (field,) = new_fields(m[1])
        table.update_schema().add_column((field.name,), field.field_type).commit()
    elif m := match(rf"MODIFY COLUMN ({NAME} .*)"):
        (field,) = new_fields(m[1])
        table.update_schema().update_column((field.name,), field.field_type).commit()
    elif m := match(rf"DROP COLUMN ({NAME})"):
        table.update_schema().delete_column((unquote(m[1]),)).commit()
    elif m := match(rf"RENAME COLUMN ({NAME}) TO ({NAME})"):
        table.update_schema().rename_column((unquote(m[1]),), unquote(m[2])).commit()
    elif m := match(r"SET ?\((.*)\)"):
        table.transaction().set_properties(dict(PROPERTY.findall(m[1]))).commit_transaction()
    else:
        raise SqlError(f"Getting syntax error. The stand-in does not know ALTER TABLE ... {clause}")


def _execute(table: Table, procedure: str, argument: str, mode: str) -> None:
    if procedure == "rollback_to_snapshot" and mode != "3.4":
        target = int(argument)
        if table.snapshot_by_id(target) is None:
            raise SqlError(f"Cannot roll back to unknown snapshot id: {target}")
        if target not in (s.snapshot_id for s in ancestors_of(table.current_snapshot(), table.metadata)):
            raise SqlError(f"Cannot roll back to snapshot, not an ancestor of the current state: {target}")
        table.manage_snapshots().create_branch(target, "main").commit()
    elif procedure == "fast_forward":
        _fast_forward(table, *re.findall(r"'([^']*)'", argument))
    elif procedure == "rewrite_data_files":
        compact(table)
    elif procedure == "expire_snapshots":
        cut = datetime.datetime.strptime(argument + "+0000", "'%Y-%m-%d %H:%M:%S'%z").timestamp() * 1000
        kept = {ref.snapshot_id for ref in table.refs().values()}
        if old := [s.snapshot_id for s in table.snapshots() if s.timestamp_ms < cut and s.snapshot_id not in kept]:
            table.maintenance.expire_snapshots().by_ids(old).commit()
    else:
        raise SqlError(f"Unknown iceberg table operation : {procedure}")


def _fast_forward(table: Table, branch: str, to: str) -> None:
    """Iceberg asks only that the branch be an ancestor, so it does not mind one that was rolled back."""
    refs = table.refs()
    if to not in refs:
        raise SqlError(f"Ref does not exist: {to}")
    target = table.snapshot_by_id(refs[to].snapshot_id)
    if branch in refs and refs[branch].snapshot_id not in (s.snapshot_id for s in ancestors_of(target, table.metadata)):
        raise SqlError(f"Cannot fast-forward: {branch} is not an ancestor of {to}")
    table.manage_snapshots().create_branch(target.snapshot_id, branch).commit()
