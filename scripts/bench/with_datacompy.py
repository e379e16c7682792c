"""Diffs two Parquet files with datacompy on Polars, and prints the counts as the baseline does."""

import sys

import datacompy
import polars


def main(before: str, after: str, *key: str) -> None:
    result = datacompy.PolarsCompare(polars.read_parquet(before), polars.read_parquet(after), join_columns=list(key))
    changed = len(result.intersect_rows) - result.count_matching_rows()
    cells = sum(column["unequal_cnt"] for column in result.column_stats)
    print(len(result.df2_unq_rows), len(result.df1_unq_rows), changed, cells)


if __name__ == "__main__":
    main(*sys.argv[1:])
