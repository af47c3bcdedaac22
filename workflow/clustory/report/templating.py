"""Jinja, with everything escaped unless it is one of our own files."""

import re
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemBytecodeCache, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from clustory.figures import number_formats
from clustory.figures.palette import ink_on, rgb
from clustory.pipeline.outputs import named_workbook
from clustory.wording import counted

TEMPLATES = Path(__file__).parent / "templates"


def with_code(text: str) -> Markup:
    """Notes put the names of settings between backticks."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))


def inline(file: str | Path) -> Markup:
    """One of our own files, unescaped."""
    return Markup((TEMPLATES / file).read_text(encoding="utf-8"))


def render(template: str, **values: Any) -> str:
    """A template of templates/, filled with these values."""
    return environment().get_template(template).render(**values)


@cache
def environment() -> Environment:
    """Our templates and filters. It keeps each template once that is compiled."""
    jinja = Environment(
        loader=FileSystemLoader(TEMPLATES),
        bytecode_cache=FileSystemBytecodeCache(),  # compiling takes longer than filling
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    jinja.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    numbers = {
        "number": number_formats.number,
        "score": number_formats.score,
        "percent": number_formats.percent,
        "p_value": number_formats.p_value,
        "count": "{:,}".format,
    }
    jinja.globals |= {"inline": inline, "named_workbook": named_workbook, **numbers}
    jinja.filters |= {
        **numbers,
        "counted": counted,
        "estimate_text": number_formats.estimate_text,
        "with_code": with_code,
        "ink": lambda colour: ink_on(rgb([colour])[0]),
    }
    return jinja
