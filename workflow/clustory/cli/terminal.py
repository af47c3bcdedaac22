"""What our commands show: one line of progress, then the findings."""

import os
import shutil
import textwrap
import time
from typing import TextIO

INTERRUPTED = 130  # the shell's status for Ctrl-C
CLEAR_LINE = "\r\x1b[K"


class Progress:
    """One line that is rewritten on a terminal. A file or pipe gets ever rarer lines instead."""

    def __init__(self, stream: TextIO) -> None:
        self._stream, self._started, self._next_line = stream, time.monotonic(), 0.0
        self._rewrites = stream.isatty()

    def show(self, text: str) -> None:
        """Say what is going on now."""
        seconds = time.monotonic() - self._started
        line = f"[{int(seconds) // 60}:{int(seconds) % 60:02}] {text}"
        if self._rewrites:
            width = os.get_terminal_size(self._stream.fileno()).columns or 80
            print(CLEAR_LINE + line[: width - 1], end="", file=self._stream, flush=True)
        elif seconds >= self._next_line:
            self._next_line = 2 + 1.5 * seconds
            print(line, file=self._stream, flush=True)

    def keep(self, text: str) -> None:
        """Say something on a line that stays."""
        self.end()
        say(text, self._stream)

    def end(self) -> None:
        """Make room for what follows."""
        if self._rewrites:
            print(CLEAR_LINE, end="", file=self._stream, flush=True)


def say(text: str, stream: TextIO) -> None:
    """Print lines, wrapped at words on a terminal, in the characters that the stream has."""
    lines = text.splitlines()
    if stream.isatty():
        lines = [_wrap(line, min(shutil.get_terminal_size().columns, 110)) for line in lines]
    encoding = stream.encoding or "utf-8"
    print("\n".join(lines).encode(encoding, "replace").decode(encoding), file=stream, flush=True)


def _wrap(line: str, width: int) -> str:
    indent = line[: len(line) - len(line.lstrip())] + "  "
    return textwrap.fill(
        line, width, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )
