"""A database of the StarRocks stand-in that is a namespace of a REST catalog."""

from collections.abc import Iterator, MutableMapping

from pyiceberg.catalog import Catalog
from pyiceberg.exceptions import NoSuchTableError
from pyiceberg.table import Table


class Namespace(MutableMapping[str, Table]):
    """Tables by name, as the catalog has them at that moment."""

    def __init__(self, catalog: Catalog, name: str) -> None:
        self.catalog, self.name = catalog, name
        catalog.create_namespace_if_not_exists(name)

    def __iter__(self) -> Iterator[str]:
        return (identifier[-1] for identifier in self.catalog.list_tables(self.name))

    def __len__(self) -> int:
        return len(self.catalog.list_tables(self.name))

    def __getitem__(self, name: str) -> Table:
        try:
            return self.catalog.load_table((self.name, name))
        except NoSuchTableError:
            raise KeyError(name) from None

    def __setitem__(self, name: str, table: Table) -> None:
        self.catalog.rename_table(table.name(), (self.name, name))

    def __delitem__(self, name: str) -> None:
        # A table that was renamed has left already.
        if name in self:
            self.catalog.drop_table((self.name, name))
