import inspect
import os
import re
import subprocess
import sys
from pathlib import Path

import paraph

ROOT = Path(__file__).parents[1]


def test_the_tutorial_runs(tmp_path, client):
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/first-archive.md").read_text(), re.DOTALL)
    # One cluster serves all its commands.
    prelude = f"""
        paraph() {{
            case $1 in verify | identify) command paraph "$@" ;;
            *) command paraph "$@" --scheduler {client.scheduler.address} ;; esac
        }}
    """
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    line = ["bash", "-ec", prelude + "".join(blocks)]
    done = subprocess.run(line, cwd=tmp_path, env=env, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    assert "71 were reported earlier" in done.stdout and "1 added" in done.stdout
    assert (tmp_path / "steps.png").exists() and (tmp_path / "stricter/index.html").exists()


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
