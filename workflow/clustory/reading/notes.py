"""The form that most of the reader's notes share."""

from typing import Any

from clustory.errors import listed
from clustory.records.base import Note


def noted(kind: Any, what: str, items: list[str], advice: str = "") -> list[Note]:
    """A note that reads `what: items. advice`, or none if there are no items."""
    return [Note(kind, f"{what}: {listed(items)}. {advice}".rstrip(), items)] if items else []
