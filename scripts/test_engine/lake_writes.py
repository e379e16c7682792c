"""The kinds of commit that writers make to an Iceberg table."""

import uuid
from collections.abc import Callable

import pyarrow as pa
import pyarrow.parquet as pq
from pyiceberg.io.pyarrow import _dataframe_to_data_files
from pyiceberg.manifest import DataFile, DataFileContent, FileFormat, ManifestContent, ManifestWriter, ManifestWriterV2
from pyiceberg.partitioning import PartitionSpec
from pyiceberg.table import Table, Transaction
from pyiceberg.table.snapshots import Operation, Summary
from pyiceberg.table.update.snapshot import _FastAppendFiles, _OverwriteFiles

from .lake import arrow_schema


class _Rewrite(_OverwriteFiles):
    """An overwrite that goes by any operation's name. PyIceberg itself writes no `replace`."""

    shown = Operation.OVERWRITE

    def _summary(self, snapshot_properties: dict[str, str]) -> Summary:
        return Summary(operation=self.shown, **super()._summary(snapshot_properties).additional_properties)


class _DeleteManifest(ManifestWriterV2):
    def content(self) -> ManifestContent:
        return ManifestContent.DELETES

    @property
    def _meta(self) -> dict[str, str]:
        return {**super()._meta, "content": "deletes"}


class _AddDeleteFiles(_FastAppendFiles):
    """PyIceberg reads delete files, but writes none."""

    def new_manifest_writer(self, spec: PartitionSpec) -> ManifestWriter:
        return _DeleteManifest(spec, self.schema(), self.new_manifest_output(), self.snapshot_id, self._compression)


def _live_files(table: Table) -> list[DataFile]:
    return [task.file for task in table.scan().plan_files()]


def _new_files(table: Table, rows: pa.Table) -> list[DataFile]:
    rows = rows.cast(arrow_schema(table.schema()))
    return list(_dataframe_to_data_files(table.metadata, rows, table.io)) if rows.num_rows else []


def _snapshot(
    transaction: Transaction, table: Table, removed: list[DataFile], added: list[DataFile], *, compacts: bool = False
) -> None:
    if removed:
        producer = _Rewrite(Operation.OVERWRITE, transaction, table.io)
        producer.shown = Operation.REPLACE if compacts else Operation.OVERWRITE if added else Operation.DELETE
    else:
        producer = transaction.update_snapshot().fast_append()
    with producer:
        for file in removed:
            producer.delete_data_file(file)
        for file in added:
            producer.append_data_file(file)


def append(table: Table, rows: pa.Table) -> None:
    with table.transaction() as transaction:
        _snapshot(transaction, table, [], _new_files(table, rows))


def append_to_branch(branch: str, table: Table, rows: pa.Table) -> None:
    with table.transaction() as transaction, transaction.update_snapshot(branch=branch).fast_append() as producer:
        for file in _new_files(table, rows):
            producer.append_data_file(file)


def overwrite_partitions(table: Table, rows: pa.Table) -> None:
    """Replace the partitions that receive rows, and so none if there are no rows, as StarRocks does."""
    added = _new_files(table, rows)
    written = {file.partition for file in added}
    with table.transaction() as transaction:
        _snapshot(transaction, table, [file for file in _live_files(table) if file.partition in written], added)


def overwrite(table: Table, rows: pa.Table) -> None:
    with table.transaction() as transaction:
        _snapshot(transaction, table, _live_files(table), _new_files(table, rows))


def delete_then_append(table: Table, rows: pa.Table) -> None:
    """Overwrite as PyIceberg does, with two snapshots in one commit."""
    with table.transaction() as transaction:
        if removed := _live_files(table):
            _snapshot(transaction, table, removed, [])
        _snapshot(transaction, table, [], _new_files(table, rows))


def compact(table: Table) -> None:
    if removed := _live_files(table):
        with table.transaction() as transaction:
            _snapshot(transaction, table, removed, _new_files(table, table.scan().to_arrow()), compacts=True)


def delete_positions(table: Table, positions_in: Callable[[pa.Table], list[int]]) -> None:
    """Leave the data files as they are, and add delete files that name some of their rows."""
    with table.transaction() as transaction, _AddDeleteFiles(Operation.DELETE, transaction, table.io) as producer:
        for file in _live_files(table):
            if positions := positions_in(pq.ParquetFile(file.file_path.removeprefix("file://")).read()):
                producer.append_data_file(_delete_file(table, file, positions))


def _delete_file(table: Table, target: DataFile, positions: list[int]) -> DataFile:
    path = f"{table.location()}/data/{uuid.uuid4()}-deletes.parquet"
    deletes = pa.table({"file_path": [target.file_path] * len(positions), "pos": positions})
    pq.write_table(deletes, path.removeprefix("file://"))
    return DataFile.from_args(
        content=DataFileContent.POSITION_DELETES,
        file_path=path,
        file_format=FileFormat.PARQUET,
        partition=target.partition,
        record_count=len(positions),
        file_size_in_bytes=len(table.io.new_input(path)),
    )
