"""Arrays and long lists in the forms that templates/explorer/data.js unpacks."""

import base64
import zlib
from typing import Any

import numpy as np


def pack(values: Any, dtype: str) -> dict[str, str]:
    """An array in base64, as little-endian numbers of this type, such as `f4`."""
    content = np.asarray(values, f"<{dtype}").tobytes()
    return {"type": dtype, "base64": base64.b64encode(content).decode()}


def count_type(values: Any) -> str:
    """The smallest type that holds these whole numbers from 0."""
    size = np.min_scalar_type(int(np.max(values, initial=0))).itemsize
    return f"u{size}" if size <= 4 else "f8"


def pack_counts(values: Any) -> dict[str, str]:
    """Whole numbers from 0, in as few bytes as they need."""
    return pack(values, count_type(values))


def deflate(content: bytes) -> str:
    """Compressed, and in base64."""
    return base64.b64encode(zlib.compress(content, 1)).decode()
