import inspect
import os
import re
import subprocess
import sys
from pathlib import Path

import paraph

ROOT = Path(__file__).parents[1]


def code_in(page, language):
    return "".join(re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL))


def test_the_tutorial_and_the_analysis_of_its_demo_run(tmp_path, client, monkeypatch, capsys):
    # One cluster serves all its commands.
    prelude = f"""
        paraph() {{
            case $1 in verify | identify | writers | history) command paraph "$@" ;;
            *) command paraph "$@" --scheduler {client.scheduler.address} ;; esac
        }}
    """
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    line = ["bash", "-ec", prelude + code_in("first-archive.md", "sh")]
    done = subprocess.run(line, cwd=tmp_path, env=env, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    assert "73 were reported earlier" in done.stdout and "1 added" in done.stdout
    assert "genuine by desk-1. Action: pay" in done.stdout
    assert (tmp_path / "steps.png").exists() and (tmp_path / "stricter/index.html").exists()

    (tmp_path / "paraph-demo").symlink_to("practice")
    monkeypatch.chdir(tmp_path)
    exec(code_in("analysis.md", "python"), names := {})
    printed = capsys.readouterr().out
    assert "mismatch" in printed and "gauge" in printed and printed.split()[-1] == names["cheque"].writer


def test_links_lead_somewhere():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            linked = page.parent / target if target else page
            assert linked.exists(), (page, target)
            if anchor:
                headings = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE)
                assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings], page


def test_every_verb_and_argument_is_in_the_api_reference():
    reference = (ROOT / "docs/api.md").read_text() + (ROOT / "docs/evaluation.md").read_text()
    for name in paraph.__all__:
        if inspect.isfunction(verb := getattr(paraph, name)):
            for word in {name, *inspect.signature(verb).parameters} - {"cluster"}:
                assert re.search(rf"\b{word}\b", reference), (name, word)


def test_the_architecture_names_files_that_exist():
    paths = re.findall(r"`(\w+/[\w/.]*)`", (ROOT / "docs/architecture.md").read_text())
    assert len(paths) > 20
    assert [
        path for path in paths if not any((root / path).exists() for root in (ROOT, ROOT / "pipeline/paraph"))
    ] == []
