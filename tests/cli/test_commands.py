"""The command line and workflow files."""

import datetime
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from click.testing import CliRunner
from PIL import Image

import paraph
from helpers import command, outcomes, results, signature, start
from paraph.cli.group import group

ROOT = Path(__file__).parents[2]


def told(client, *arguments):
    result = CliRunner().invoke(group, [*map(str, arguments), "--scheduler", client.scheduler.address])
    assert result.exit_code == 0, result.exception
    return result.stdout


def test_the_demo_runs_on_loopback_alone_and_finds_every_fault(tmp_path):
    demo = start("demo", tmp_path / "demo", "--json", "--performance-report", tmp_path / "performance.html")
    assert "Dashboard: http://127.0.0.1:" in demo.stderr.readline()
    processes = [psutil.Process(demo.pid), *psutil.Process(demo.pid).children(recursive=True)]
    listening = {
        c.laddr.ip for process in processes for c in process.net_connections() if c.status == "LISTEN"
    }
    assert listening == {"127.0.0.1"}
    verdicts = json.loads(demo.communicate()[0])["verdicts"]
    assert verdicts.pop("genuine")["match"] >= 48 and verdicts.pop("imitation")["mismatch"] >= 4
    assert verdicts["copied signature"]["copied"] >= 2 and verdicts["presented twice"] == {"duplicate": 2}
    assert not any("match" in counts for counts in verdicts.values())
    page, rows = (tmp_path / "demo/report/index.html").read_text(), results(tmp_path / "demo/report").values()
    repeating = [row for row in rows if row["copy_of"]]
    assert any("paid.x937" in row["copy_of"] for row in repeating)
    assert page.count('aria-label="The other cheque"') == page.count("<dt>Other cheque") == len(repeating)
    assert not re.search(r'<script[^>]*src="http', (tmp_path / "performance.html").read_text())


def test_help_and_verify_import_little(enrolled, tmp_path):
    def imported(*arguments):
        line = [sys.executable, "-X", "importtime", "-c", "from paraph.cli import main; main()", *arguments]
        done = subprocess.run(line, capture_output=True, text=True, check=True)
        return set(re.findall(r"\| +([\w.]+)$", done.stderr, re.MULTILINE))

    assert not imported("--help") & {"numpy", "fsspec", "dask"}
    verify = imported("verify", enrolled, signature(tmp_path, 1, 20), "--writer", "writer-01")
    assert "numpy" in verify and not verify & {
        "dask",
        "distributed",
        "sklearn",
        "hmmlearn",
        "pydantic",
        "pandas.core",
    }


def test_verify_explains_and_a_failure_is_one_line(enrolled, tmp_path):
    image = signature(tmp_path, 2, 20)
    done = command(
        "verify", enrolled, image, "--writer", "writer-01", "--json", "--explain", tmp_path / "why.png"
    )
    assert json.loads(done.stdout)["verdict"] == "mismatch" and Image.open(tmp_path / "why.png").width > 100
    (line,) = command("status", tmp_path / "no\nwhere", check=False).stderr.splitlines()
    assert "There is no workspace" in line


def test_every_verb_tells_its_result(scanned, references, client, tmp_path):
    (tmp_path / "decisions.csv").write_text("item,decision\nnothing,forged\n")
    assert "20 used" in told(client, "enrol", scanned, references, "--budget", "2", "--budget", "900=5%")
    assert "2% from 0, 5% from 900" in told(client, "status", scanned, "--verify")
    assert "match to mismatch" in told(client, "rescore", scanned, "--budget", 50, "--tables-only")
    assert "Items: 10" in told(client, "report", scanned, "--writer", "writer-01", "--since", "2020-01-01")
    assert "Line 2" in told(client, "feedback", scanned, tmp_path / "decisions.csv")
    deadline = "--unreviewed", "pay", "--unreviewed", "500=return"
    assert re.search(r"Not reviewed: return \d+", told(client, "outcomes", scanned, *deadline))
    assert "dry run" in told(client, "remove", scanned, "--writer", "writer-01")
    assert "Approved: writer-01" in told(client, "stamps", scanned, "--approve", "writer-01")
    assert "Merged" in told(client, "compact", scanned)
    assert "No file is damaged" in told(client, "repair", scanned)
    assert "radon-svm, 4 writers" in told(
        client, "refit", scanned, "--method", "radon-svm", "--set", "step=4"
    )
    identified = CliRunner().invoke(group, ["identify", str(scanned), str(signature(tmp_path, 3, 0))])
    assert re.search(r"1\..*writer-03", identified.stdout)


def test_the_ready_workflows(workspace, references, questioned, unbroken, client, tmp_path, monkeypatch):
    shutil.copytree(questioned, tmp_path / "archive/2025-02-28")
    places = {
        "WORKSPACE": workspace,
        "ARCHIVE": tmp_path / "archive",
        "REPORTS": tmp_path,
        "REFERENCES": references,
    }
    for name, place in places.items():
        monkeypatch.setenv(f"PARAPH_{name}", str(place))
    nightly = ROOT / "workflows/nightly-scan.toml"
    assert "Items: 40" in told(client, "run", nightly, "--today", "2025-03-01")
    (report,) = (tmp_path / "2025-02-28").iterdir()
    assert [row[1:] for row in outcomes(report)] == [row[1:] for row in outcomes(unbroken)]
    with pytest.raises(paraph.ParaphError, match="2025-03-01 does not exist"):
        paraph.run(nightly, today=datetime.date(2025, 3, 2), client=client)
    calibration, evidence = paraph.run(ROOT / "workflows/monthly.toml", client=client)
    assert "Nothing was calibrated" in calibration.warnings[0] and evidence.total.items
    enrolment, rescoring = paraph.run(ROOT / "workflows/rescore.toml", client=client)
    assert (enrolment.trained, len(results(rescoring)), len(rescoring.bands)) == (0, 40, 2)


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ('run = "scan"\narchive = "a"\ncapactiy = 3', "no key `capactiy`. Did you mean `capacity`"),
        ('run = "scan"\narchive = "a"\ncapacity = "many"', "`capacity` in step 2"),
        ('run = "scan"', "needs `archive`"),
        ('run = "scam"', "'scam'"),
        ('run = "rescore"\nwriters = "007"', "`writers`"),
        ('run = "scan"\narchive = "${PARAPH_NOT_SET}"', "PARAPH_NOT_SET is not set"),
        ('run = "scan"\narchive = "{tomorow}"', "{tomorow} is no placeholder"),
        ('run = "scan"\n[cluster]\nworker = 2', "Did you mean `workers`"),
        ("run = scan", "line 5"),
    ],
)
def test_a_fault_in_a_workflow_is_named_before_any_step_runs(tmp_path, text, named):
    (tmp_path / "flow.toml").write_text(f'workspace = "w"\n[[steps]]\nrun = "compact"\n[[steps]]\n{text}\n')
    with pytest.raises(paraph.ParaphError, match=re.escape(named)):
        paraph.run(tmp_path / "flow.toml")
