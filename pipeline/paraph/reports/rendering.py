"""What all pages share: templates that escape every value, and one file that loads nothing else."""

import base64
import hashlib
from decimal import Decimal
from functools import cache
from importlib.resources import files
from typing import Any

import jinja2
from markupsafe import Markup

from paraph.reports.charts import Axis


def render(page: str, /, *, scripts: tuple[str, ...] = (), **values: Any) -> str:
    """The template `page`.html, with `page`.css and the scripts inlined. Nothing else may load or run."""
    style, script = _inline("base.css", f"{page}.css"), _inline(*scripts)
    policy = (
        f"default-src 'none'; img-src data:; style-src {_digest(style)}; script-src {_digest(script)}; "
        "base-uri 'none'; form-action 'none'"
    )
    return (
        _templates().get_template(f"{page}.html").render(style=style, script=script, policy=policy, **values)
    )


def data_url(picture: bytes) -> Markup:
    kind = "png" if picture.startswith(b"\x89PNG") else "jpeg"
    return Markup(f"data:image/{kind};base64,{base64.b64encode(picture).decode()}")


def _inline(*names: str) -> Markup:
    folder = files(__package__) / "templates"
    return Markup("\n".join((folder / name).read_text(encoding="utf-8") for name in names))


def _digest(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


def _number(value: float | Decimal | None, decimals: int = 0) -> str:
    return "" if value is None else f"{value:z,.{decimals}f}".replace("-", "\N{MINUS SIGN}")


@cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("paraph.reports"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: "" if value is None else value,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals.update(Axis=Axis, zip=zip)
    templates.filters.update(
        data_url=data_url,
        number=_number,
        short=lambda value: f"{value:zg}".replace("-", "\N{MINUS SIGN}"),
        counted=lambda count, noun: f"{count:,} {noun}{'' if count == 1 else 's'}",
    )
    return templates
