"""From a file to a table: its format, its layout, its numbers, and each column's role."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from clustory.reading.tables import read_table

__all__ = ["read_table"]


def __getattr__(name: str) -> Any:
    """Load the reader on first use, since the Snakefile imports `sources` and `sizes`."""
    if name not in __all__:
        raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
    return getattr(import_module(f"{__name__}.tables"), name)
