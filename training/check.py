"""`python -m training.check` measures the package's weights on generated cheques that no training sees."""

from collections import Counter
from pathlib import Path

import click
import numpy as np

from paraph.finding.explain import explain
from paraph.finding.find import find_signatures
from paraph.finding.view import moved
from training.pages import cheques, fonts
from training.pages.scans import scanned

#: Training's streams start with a seed and a round, and no round has this number.
_STREAM = 0, 2**31


@click.command()
@click.option("--pages", type=click.IntRange(1), default=500, show_default=True)
@click.option("--failures", type=click.Path(file_okay=False, path_type=Path), help="Draw the misses here.")
def main(pages: int, failures: Path | None) -> None:
    """Count the cheques on which every signature, and nothing else, is found."""
    fonts.fetch()
    drawn, right = Counter[int](), Counter[int]()
    for number in range(pages):
        rng = np.random.default_rng([*_STREAM, number])
        scan = scanned(cheques.front(rng), rng)
        true = [moved(patch.box, scan.to_image) for patch in scan.sheet.signatures]
        found = [signature.box for signature in find_signatures(scan.pixels).signatures]
        drawn[len(true)] += 1
        if len(true) == len(found) and all(any(box.iou(other) >= 0.6 for other in found) for box in true):
            right[len(true)] += 1
        elif failures:
            failures.mkdir(parents=True, exist_ok=True)
            explain(scan.pixels).save(failures / f"{number}.png")
    for count in sorted(drawn):
        click.echo(f"With {count} signatures: {right[count]} of {drawn[count]} cheques are right.")


if __name__ == "__main__":
    main()
