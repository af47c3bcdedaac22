"""From a raw table to a report on its structure. Start with `analyse`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from clustory.errors import UserError

if TYPE_CHECKING:
    from clustory.library.results import Results, analyse
    from clustory.pipeline.new_rows import assign

__all__ = ["Results", "UserError", "analyse", "assign"]
__version__ = "0.2.0"


def __getattr__(name: str) -> Any:
    """Load the pipeline on first use, so that importing the package is quick."""
    if name not in __all__:
        raise AttributeError(f"module 'clustory' has no attribute '{name}'")
    module = "pipeline.new_rows" if name == "assign" else "library.results"
    return getattr(import_module(f"clustory.{module}"), name)
