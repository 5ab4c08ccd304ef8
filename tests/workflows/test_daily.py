import datetime
from pathlib import Path

import pytest

import paraph
from helpers import results, signature

WORKFLOW = """
[[steps]]
run = "scan"
workspace = "workspace"
archive = "archive/{today:%d}"
report = "reports/{today:%d}"
tables_only = true
"""


def test_missed_nights_and_late_files_are_made_up_for(workspace, tmp_path, client, monkeypatch):
    def deliver(day, take):
        (folder := tmp_path / f"archive/{day:02}/writer-01").mkdir(parents=True, exist_ok=True)
        return str(signature(folder, 1, take))

    def reports(day):
        return sorted(sorted(results(one.parent)) for one in tmp_path.glob(f"reports/{day}/**/summary.json"))

    def night(day):
        paraph.run(tmp_path / "nightly.toml", today=datetime.date(2026, 3, day), client=client)
        return reports(day)

    monkeypatch.chdir(tmp_path)
    Path("nightly.toml").write_text(WORKFLOW)
    deliver(9, 9)  # before the first scan
    first = deliver(10, 10)
    assert night(10) == [[first]]
    missed, tonights = deliver(11, 11), deliver(20, 12)
    assert night(20) == [[missed], [tonights]]

    late, tonights = deliver(20, 13), deliver(22, 14)
    Path("archive/21").write_text("no manifest")
    with pytest.raises(paraph.ParaphError, match="archive/21 could not be scanned"):
        night(22)
    assert reports(22) == [[late], [tonights]]

    Path("archive/21").unlink()
    tonights = deliver(23, 15)
    assert night(23) == [[tonights]]
