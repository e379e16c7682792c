"""PyIceberg as another writer to a REST catalog. Each request is Python, which sees `lake` and this module's names."""

import contextlib
import functools
import uuid
import warnings

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
from pyiceberg import transforms, types
from pyiceberg.catalog.rest import RestCatalog
from pyiceberg.exceptions import NoSuchTableError
from pyiceberg.io.pyarrow import schema_to_pyarrow
from pyiceberg.manifest import DATA_FILE_TYPE, DataFile, DataFileContent, FileFormat
from pyiceberg.partitioning import _to_partition_representation
from pyiceberg.table import Table
from pyiceberg.table.snapshots import Operation
from pyiceberg.typedef import Record

from . import lake_writes
from .iceberg_requests import answer_each
from .lake import arrow_schema

Cells = list[list[str | None]]

TYPES = {
    "BIGINT": types.LongType(),
    "VARCHAR": types.StringType(),
    "DECIMAL(18,2)": types.DecimalType(18, 2),
    "DOUBLE": types.DoubleType(),
    "BOOLEAN": types.BooleanType(),
    "DATE": types.DateType(),
    "TIMESTAMP": types.TimestampType(),
}
sql = duckdb.connect(config={"autoinstall_known_extensions": False})
sql.execute("SET TimeZone = 'UTC'")


# PyIceberg would write a manifest's equality ids as longs. The specification has ints, and Spark takes no other.
_equality_ids = DATA_FILE_TYPE[2].field_by_name("equality_ids")
object.__setattr__(_equality_ids, "field_type", types.ListType(136, types.IntegerType(), element_required=True))


def query(statement: str, rows: pa.Table | None = None) -> pa.Table:
    """Run DuckDB's SQL, in which `rows` is a table."""
    if rows is not None:
        sql.register("rows", rows)
    return sql.execute(statement).to_arrow_table()


class Lake:
    """One namespace."""

    def __init__(self, catalog: RestCatalog, namespace: str) -> None:
        self.catalog = catalog
        self.namespace = tuple(namespace.split("."))

    def __getitem__(self, name: str) -> Table:
        return self.catalog.load_table((*self.namespace, name))

    def create(self, name: str, columns: list[dict]) -> None:
        with contextlib.suppress(NoSuchTableError):
            self.drop(name)
        fields = [(column["name"], schema_to_pyarrow(TYPES[column["type"]])) for column in columns]
        self.catalog.create_table((*self.namespace, name), pa.schema(fields))

    def create_like(self, name: str, select: str, **properties: str) -> None:
        self.catalog.create_table((*self.namespace, name), query(select).schema, properties=properties)

    def drop(self, name: str) -> None:
        self.catalog.drop_table((*self.namespace, name))

    def alter(self, name: str, columns: list[dict]) -> None:
        table = self[name]
        old = [field.name for field in table.schema().fields]
        with table.update_schema() as update:
            for column in columns:
                if column["name"] not in old:
                    update.add_column(column["name"], TYPES[column["type"]])
            for dropped in set(old) - {column["name"] for column in columns}:
                update.delete_column(dropped)

    def typed(self, name: str, cells: Cells | None) -> pa.Table:
        schema = arrow_schema(self[name].schema())
        texts = [pa.array([row[i] for row in cells or []], pa.string()) for i in range(len(schema))]
        return pa.table(texts, names=schema.names).cast(schema)

    def insert(self, name: str, select: str) -> None:
        table = self[name]
        schema = arrow_schema(table.schema())
        table.append(query(select).rename_columns(schema.names).cast(schema))

    def rewrite(self, name: str, select: str) -> None:
        """Overwrite a table, in one snapshot, with a query of its `rows`."""
        table = self[name]
        lake_writes.overwrite(table, query(select, table.scan().to_arrow()))

    def read(self, name: str) -> Cells:
        texts = query("SELECT CAST(COLUMNS(*) AS VARCHAR) FROM rows", self[name].scan().to_arrow())
        return [list(row) for row in zip(*(column.to_pylist() for column in texts.columns), strict=True)]

    def delete_positions(self, name: str, condition: str) -> None:
        def positions(rows: pa.Table) -> list[int]:
            matches = query(f"SELECT {condition} FROM rows", rows).column(0).to_pylist()
            return [position for position, matched in enumerate(matches) if matched]

        lake_writes.delete_positions(self[name], positions)

    def delete_equal(self, name: str, select: str, *partition: object) -> None:
        """Add an equality delete file, as Flink does. Without a partition it needs a table that has none."""
        table, keys = self[name], query(select)
        fields = table.schema().select(*keys.column_names)
        path = f"{table.location()}/data/{uuid.uuid4()}-deletes.parquet"
        with table.io.new_output(path).create() as output:
            pq.write_table(keys.cast(schema_to_pyarrow(fields)), output)
        file = DataFile.from_args(
            content=DataFileContent.EQUALITY_DELETES,
            file_path=path,
            file_format=FileFormat.PARQUET,
            partition=Record(*partition),
            record_count=keys.num_rows,
            file_size_in_bytes=len(table.io.new_input(path)),
            equality_ids=[field.field_id for field in fields.fields],
        )
        with table.transaction() as change, lake_writes._AddDeleteFiles(Operation.DELETE, change, table.io) as writer:
            writer.append_data_file(file)

    def check_partitions(self, name: str) -> None:
        """Require each row of each file of today's spec to be in the partition that PyIceberg works out for it."""
        table = self[name]
        for file in (task.file for task in table.scan().plan_files() if task.file.spec_id == table.spec().spec_id):
            with table.io.new_input(file.file_path).open() as content:
                rows = pq.read_table(content)
            for i, field in enumerate(table.spec().fields):
                source = table.schema().find_field(field.source_id)
                transform = field.transform.transform(source.field_type)
                for value in rows[source.name].to_pylist():
                    wanted = transform(_to_partition_representation(source.field_type, value))
                    assert wanted == file.partition[i], f"{field.name} of {value}: {file.partition[i]}, not {wanted}"


@functools.cache
def connect(uri: str, s3_endpoint: str) -> RestCatalog:
    # With an endpoint and a region, PyIceberg asks Amazon nothing.
    storage = {"s3.endpoint": s3_endpoint or uri, "s3.region": "us-east-1", "s3.resolve-region": "false"}
    return RestCatalog("lake", uri=uri, **storage)


def run(request: dict) -> Cells | None:
    lake = Lake(connect(request["uri"], request["s3"]), request["namespace"])
    names = {**globals(), "lake": lake, "transforms": transforms, "args": request["args"]}
    exec(request["code"], names)  # noqa: S102 - it comes from the test that started this process
    return names.get("result")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    answer_each(run)
