"""Trying out, before any work is done, what a run will need of its storage."""

import uuid
from contextlib import suppress

from paraph.errors import ParaphError
from paraph.places import Place, redact


def check_workspace(leases: Place) -> None:
    """Where two can create the same file, one commit would silently replace another."""
    if not _creates_exclusively(leases):
        raise ParaphError(
            f"The storage at {leases.parent} ignores conditional writes, so commits could be lost. "
            "Keep the workspace on a server that supports them."
        )


def check_report(folder: Place) -> None:
    """The workspace's log keeps two runs out of one report, so here creating need not be exclusive."""
    _creates_exclusively(folder)


def _creates_exclusively(folder: Place) -> bool:
    probe = folder / f".{uuid.uuid4().hex}.probe"
    try:
        probe.create(b"first")
        return not probe.create(b"second")
    except ParaphError:
        raise
    except Exception as error:  # Each cloud's client has errors of its own.
        need = "hard links" if folder.is_local else "conditional writes"
        raise ParaphError(
            f"Cannot create a file in {folder}: {redact(str(error)).rstrip('.')}. "
            f"paraph needs the right to write there, and storage that supports {need}."
        ) from error
    finally:
        with suppress(Exception):  # only removal and compaction need the right to delete
            probe.delete()
