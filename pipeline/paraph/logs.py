"""What a run tells its user on the way: progress bars on a terminal, and plain or JSON lines elsewhere."""

import datetime
import json
import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from paraph.places import redact

_SECONDS_BETWEEN_LINES = 10

logger = logging.getLogger("paraph")


def printable(text: str) -> str:
    """Users' text must not start lines of its own, or steer the terminal."""
    return "".join(character if character.isprintable() else repr(character)[1:-1] for character in text)


class _Plain(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        level = "" if record.levelno == logging.INFO else f"{record.levelname}: "
        clock = "" if sys.stderr.isatty() else f"{self.formatTime(record, '%Y-%m-%d %H:%M:%S')} "
        return clock + level + printable(redact(record.getMessage()))


class _Json(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        moment = datetime.datetime.fromtimestamp(record.created, datetime.UTC).isoformat()
        line = {"time": moment, "level": record.levelname.lower(), "message": redact(record.getMessage())}
        return json.dumps(line | getattr(record, "fields", {}))


def log_to_stderr(log_format: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Json() if log_format == "json" else _Plain())
    logger.handlers = [handler]
    logger.setLevel(logging.INFO)
    logger.propagate = False


@contextmanager
def progress(stage: str, total: int, unit: str) -> Iterator[Callable[[int], object]]:
    """Yields a function to call with each amount of work done."""
    if sys.stderr.isatty() and any(isinstance(handler.formatter, _Plain) for handler in logger.handlers):
        from tqdm import tqdm

        with tqdm(desc=stage, total=total, unit=f" {unit}", delay=0.5, dynamic_ncols=True) as bar:
            yield bar.update
        return

    done, told = 0, time.monotonic()

    def advance(amount: int) -> None:
        nonlocal done, told
        done += amount
        if time.monotonic() - told > _SECONDS_BETWEEN_LINES or (done == total and unit != "tasks"):
            told = time.monotonic()
            fields = {"stage": stage, "done": done, "total": total}
            logger.info("%s: %s of %s %s", stage, f"{done:,}", f"{total:,}", unit, extra={"fields": fields})

    yield advance
