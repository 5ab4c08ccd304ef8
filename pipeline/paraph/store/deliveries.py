"""What a day's archive held when a workflow last scanned it. Without the note, it is only scanned again."""

from paraph.places import Place
from paraph.store.keys import digest


def is_scanned(workspace: Place, archive: Place, state: str) -> bool:
    try:
        return _note(workspace, archive).read() == state.encode()
    except FileNotFoundError:
        return False


def note_scanned(workspace: Place, archive: Place, state: str) -> None:
    _note(workspace, archive).write(state.encode())


def _note(workspace: Place, archive: Place) -> Place:
    return workspace / f"deliveries/{digest(archive)}"
