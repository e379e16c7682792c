"""The benchmark's Iceberg peer: with_pyiceberg.py fill|diff CATALOG_URL TABLE [ROWS]"""

import sys

import duckdb
from pyiceberg.catalog.rest import RestCatalog

FILES = 60
ROWS = """SELECT id, 'customer ' || id % 5000 AS customer, CAST(1 + id % 9973 / 100 AS DECIMAL(12, 2)) AS amount,
    DATE '2022-01-01' + CAST(id % 700 AS INTEGER) AS day, md5(CAST(id AS VARCHAR)) AS note
    FROM range({}, {}) ids(id)"""
CHANGED_CELLS = " + ".join(
    f"CAST(old.{name} IS DISTINCT FROM new.{name} AS INTEGER)" for name in ("customer", "amount", "day", "note")
)


def fill(catalog: RestCatalog, name: str, total: int) -> None:
    """Tag the table as `before`, and as `after` once 1% of its rows are appended, or changed within three files."""
    size = total // FILES
    files = [ROWS.format(file * size, (file + 1) * size) for file in range(FILES)]
    table = catalog.create_table(("lake", name), duckdb.sql(ROWS.format(0, 0)).to_arrow_table().schema)
    for rows in files:
        table.append(duckdb.sql(rows).to_arrow_table())
    table.manage_snapshots().create_tag(table.current_snapshot().snapshot_id, "before").commit()
    if name == "appended":
        table.append(duckdb.sql(ROWS.format(total, total + total // 100)).to_arrow_table())
    else:
        for file in (10, 30, 50):
            rows = f"SELECT * REPLACE (if(id % 5 = 0, -amount, amount) AS amount) FROM ({files[file]})"
            table.overwrite(duckdb.sql(rows).to_arrow_table(), f"id >= {file * size} AND id < {(file + 1) * size}")
    table.manage_snapshots().create_tag(table.current_snapshot().snapshot_id, "after").commit()


def diff(catalog: RestCatalog, name: str) -> None:
    table, sql = catalog.load_table(("lake", name)), duckdb.connect()
    for side, tag in (("old", "before"), ("new", "after")):
        sql.register(side, table.scan(snapshot_id=table.refs()[tag].snapshot_id).to_arrow())
    counts = sql.sql(f"""SELECT count(*) FILTER (added), count(*) FILTER (removed),
        count(*) FILTER (cells > 0), coalesce(sum(cells), 0)
        FROM (SELECT old.id IS NULL AS added, new.id IS NULL AS removed,
            if(added OR removed, 0, {CHANGED_CELLS}) AS cells FROM old FULL JOIN new ON old.id = new.id)""")
    print(*counts.fetchall()[0])


if __name__ == "__main__":
    command, uri, table_name, *more = sys.argv[1:]
    {"fill": fill, "diff": diff}[command](RestCatalog("lake", uri=uri), table_name, *map(int, more))
