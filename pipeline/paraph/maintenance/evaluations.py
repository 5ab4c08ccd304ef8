"""What evaluations keep in a workspace. It only saves time, and its names are a labelled set's own.

So a removal takes all of it, and does not try to tell whose signatures it holds.
"""

import csv
import io
import logging
import time
from collections import defaultdict
from dataclasses import dataclass

from paraph.places import Place
from paraph.store.leases import holders
from paraph.store.sweep import delete_all

_REPORTS = "reports"
_POLL_SECONDS = 2

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Evaluations:
    folder: Place
    #: The files in each folder of it: an evaluation's own workspace, or the reports.
    files: dict[str, list[str]]

    @classmethod
    def of(cls, workspace: Place) -> "Evaluations":
        folder, files = workspace / "evaluations", defaultdict(list)
        for path in folder.files():
            files[path.partition("/")[0]].append(path)
        return cls(folder, dict(files))

    @property
    def workspaces(self) -> list[Place]:
        return [self.folder / name for name in self.files if name != _REPORTS]

    def hold(self, writer: str) -> bool:
        paths = (path for some in self.files.values() for path in some if "/manifests/" in path)
        return any(self._names(path, writer) for path in paths)

    def reports_on(self, writer: str) -> list[str]:
        tables = (path for path in self.files.get(_REPORTS, []) if path.endswith("/scores.csv"))
        return [(self.folder / path).parent.url for path in tables if self._names(path, writer)]

    def erase(self) -> None:
        for workspace in self.workspaces:
            if holders(workspace):
                logger.info("Waiting for the evaluation in %s to end.", workspace)
            while holders(workspace):
                time.sleep(_POLL_SECONDS)
            delete_all(workspace, list(workspace.files()))

    def _names(self, table: str, writer: str) -> bool:
        """Several sets are evaluated together as `SET/WRITER`."""
        rows = csv.DictReader(io.StringIO((self.folder / table).read().decode(), newline=""))
        return any(f"/{row.get('writer')}".endswith(f"/{writer}") for row in rows)
