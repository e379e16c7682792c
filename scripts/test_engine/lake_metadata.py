"""An Iceberg table's metadata tables, as StarRocks shows them."""

import datetime
import functools
import json
from pathlib import Path

import pyarrow as pa
from pyiceberg.table import Table
from pyiceberg.table.snapshots import ancestors_of

from .wire import SqlError

_NUMBER, _TEXT, _TIME = pa.int64(), pa.string(), pa.timestamp("us")


def metadata_table(table: Table, suffix: str, snapshot_id: int | None) -> pa.Table:
    if suffix == "files":
        return _files(table, snapshot_id)
    makers = {"refs": _refs, "snapshots": _snapshots, "history": _history, "metadata_log_entries": _log_entries}
    if suffix not in makers:
        raise SqlError(f"The stand-in has no metadata table ${suffix}")
    return makers[suffix](table)


def _arrow(columns: dict[str, pa.DataType], rows: list[tuple[object, ...]]) -> pa.Table:
    return pa.Table.from_pylist([dict(zip(columns, row, strict=True)) for row in rows], pa.schema(columns))


def _time(milliseconds: int) -> datetime.datetime:
    return datetime.datetime(1970, 1, 1) + datetime.timedelta(milliseconds=milliseconds)


def _refs(table: Table) -> pa.Table:
    columns = {"name": _TEXT, "type": _TEXT, "snapshot_id": _NUMBER, "max_reference_age_in_ms": _NUMBER}
    columns |= {"min_snapshots_to_keep": _NUMBER, "max_snapshot_age_in_ms": _NUMBER}
    rows = [
        (
            name,
            r.snapshot_ref_type.name,
            r.snapshot_id,
            r.max_ref_age_ms,
            r.min_snapshots_to_keep,
            r.max_snapshot_age_ms,
        )
        for name, r in table.refs().items()
    ]
    return _arrow(columns, rows)


def _snapshots(table: Table) -> pa.Table:
    columns = {"committed_at": _TIME, "snapshot_id": _NUMBER, "parent_id": _NUMBER, "operation": _TEXT}
    columns |= {"manifest_list": _TEXT, "summary": pa.map_(_TEXT, _TEXT)}
    rows = [
        (
            _time(s.timestamp_ms),
            s.snapshot_id,
            s.parent_snapshot_id,
            s.summary.operation.value,
            s.manifest_list,
            list(s.summary.additional_properties.items()),
        )
        for s in table.snapshots()
    ]
    return _arrow(columns, rows)


def _files(table: Table, snapshot_id: int | None) -> pa.Table:
    """Data files and delete files alike."""
    snapshot = table.current_snapshot() if snapshot_id is None else table.snapshot_by_id(snapshot_id)
    manifests = snapshot.manifests(table.io) if snapshot else []
    files = [entry.data_file for manifest in manifests for entry in manifest.fetch_manifest_entry(table.io)]
    rows = [(int(file.content), file.file_path, file.record_count) for file in files]
    return _arrow({"content": pa.int32(), "file_path": _TEXT, "record_count": _NUMBER}, rows)


def files_of_rows(table: Table, snapshot_id: int | None) -> pa.Array:
    """The file of each row of a scan, which reads the files in the order of its plan."""
    tasks = list(table.scan(snapshot_id=snapshot_id).plan_files())
    if any(task.delete_files for task in tasks):
        raise SqlError("The stand-in has no _file for a snapshot with delete files")
    return pa.array([task.file.file_path for task in tasks for _ in range(task.file.record_count)], _TEXT)


def _history(table: Table) -> pa.Table:
    """StarRocks lists every snapshot here with its commit time, so that a rollback leaves no row."""
    columns = {"made_current_at": _TIME, "snapshot_id": _NUMBER, "parent_id": _NUMBER, "is_current_ancestor": _TEXT}
    ancestors = {s.snapshot_id for s in ancestors_of(table.current_snapshot(), table.metadata)}
    rows = [
        (_time(s.timestamp_ms), s.snapshot_id, s.parent_snapshot_id, str(s.snapshot_id in ancestors).lower())
        for s in table.snapshots()
    ]
    return _arrow(columns, rows)


def _log_entries(table: Table) -> pa.Table:
    """Each recent metadata file, and the snapshot that was current in it."""
    files = [(entry.timestamp_ms, entry.metadata_file) for entry in table.metadata.metadata_log]
    files.append((table.metadata.last_updated_ms, table.metadata_location))
    rows, forgotten = [], False
    for milliseconds, file in reversed(files):
        current = _current_in(file)
        # Iceberg forgets what was current up to the last snapshot that has expired.
        forgotten = forgotten or current is None or table.snapshot_by_id(current) is None
        latest = (None, None) if forgotten else (current, table.snapshot_by_id(current).schema_id)
        rows.append((_time(milliseconds), file, *latest))
    columns = {"timestamp": _TIME, "file": _TEXT, "latest_snapshot_id": _NUMBER, "latest_schema_id": pa.int32()}
    return _arrow(columns, rows[::-1])


@functools.cache
def _current_in(file: str) -> int | None:
    return json.loads(Path(file.removeprefix("file:")).read_text()).get("current-snapshot-id")
