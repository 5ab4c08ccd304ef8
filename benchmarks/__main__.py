"""Print paraph's speed table. Every figure is a ratio or a time from this one run."""

import argparse
import tempfile
from pathlib import Path

from benchmarks import catalogue, kernels, latency, scale, throughput, verbs

GROUPS = {
    "kernels": lambda folder, options: kernels.rows(options.signatures),
    "throughput": throughput.rows,
    "s3": latency.rows,
    "verbs": verbs.rows,
    "catalogue": catalogue.rows,
    "scale": scale.rows,
}


def _folder(name):
    return Path(name).resolve()  # the manifests that name its files lie elsewhere


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("groups", nargs="*", help=f"of {', '.join(GROUPS)} (default: all but scale)")
    parser.add_argument("--signatures", type=_folder, help="crops in writer sub-folders (default: synthetic)")
    parser.add_argument("--cheques", type=_folder, help="a labelled set of cheques (default: synthetic)")
    parser.add_argument("--items", type=int, default=200_000, help="the larger scan of `scale`")
    parser.add_argument("--writers", type=int, default=10_000, help="the larger enrolment of `scale`")
    options = parser.parse_args()
    if unknown := set(options.groups) - set(GROUPS):
        parser.error(f"there is no group {unknown.pop()}")
    print("| Work | Measured | Target |\n|---|---|---|", flush=True)
    for group in options.groups or [group for group in GROUPS if group != "scale"]:
        with tempfile.TemporaryDirectory() as folder:
            for work, figure, target in GROUPS[group](Path(folder), options):
                measured = figure if isinstance(figure, str) else f"{figure:,.1f} times"
                print(f"| {work} | {measured} | {target} |", flush=True)


if __name__ == "__main__":
    main()
