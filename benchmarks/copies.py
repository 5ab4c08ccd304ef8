"""How many copied signatures are caught, and whether an honest one is ever taken for a copy.

    python benchmarks/copies.py SET_FOLDER... [--writers N] [--crowd N]

Honest: every reference and genuine item is checked against all the writer's others, as in one scan.
Copies: signatures are cleaned, given another pen, printed on a synthetic cheque at another size and tilt,
scanned and found again: as they are, and after each of a forger's `WARPS`.
A set `X-cheques` that was composed from a set `X` beside it holds copies made by
other means, and these are counted apart. `--crowd` hides originals among N takes of a synthetic writer.
"""

import argparse
import csv
import time
import timeit
from collections import defaultdict
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from paraph.archive.images.decode import decode
from paraph.features.copies.compare import candidates, compare, same_writing, sketch
from paraph.finding.find import find_signatures
from paraph.synthetic.cheques import draw_cheque
from paraph.synthetic.signatures import sample_inks

COPIES_A_WRITER = 3
DESIGNS = 30
#: In the pixels of a 200 dpi cheque.
WAVE_HEIGHT, WAVE_PERIODS = 2, (80, 250)


def unwarped(pixels, zoom, rng):
    return pixels


def stretched(pixels, zoom, rng):
    fx, fy = rng.permutation([1.15, 1])
    return cv2.resize(pixels, None, fx=fx, fy=fy)


def sheared(pixels, zoom, rng):
    (height, width), slope = pixels.shape, rng.choice([-0.1, 0.1])
    shear = np.array([[1, slope, max(0, -slope * height)], [0, 1, 0]])
    return cv2.warpAffine(pixels, shear, (width + height // 10 + 1, height))


def waved(pixels, zoom, rng):
    """`zoom` of these pixels make one on the cheque."""
    y, x = np.indices(pixels.shape)
    periods, phases = zoom * np.exp(rng.uniform(*np.log(WAVE_PERIODS), 2)), rng.random(2)
    dx, dy = (
        zoom * WAVE_HEIGHT * np.sin(2 * np.pi * (t / p + f))
        for t, p, f in zip((y, x), periods, phases, strict=True)
    )
    return cv2.remap(pixels, np.float32(x + dx), np.float32(y + dy), cv2.INTER_LINEAR)


WARPS = (unwarped, stretched, sheared, waved)


class History:
    """One writer's signatures, earliest first."""

    def __init__(self, inks):
        self.inks = inks
        self.sketches = np.array([sketch(ink) for ink in inks])

    def original_of(self, ink):
        """The index of the signature that `ink` is a copy of, or None."""
        rows = [] if ink is None else candidates(sketch(ink), self.sketches)
        return next((row for row in rows if same_writing(ink, self.inks[row])), None)

    def honest_overlaps(self, first=0):
        """For each signature from `first` on, its comparison with each candidate among the others."""
        for index, ink in enumerate(self.inks[first:], first):
            rows = candidates(self.sketches[index], np.delete(self.sketches, index, axis=0))
            yield [compare(ink, self.inks[row + (row >= index)]) for row in rows]


def found_on(page):
    return next((signature.ink for signature in find_signatures(page).signatures), None)


def genuine_inks(folder, table, writers):
    inks = defaultdict(list)
    with (folder / table).open() as file:
        for row in csv.DictReader(file):
            wanted = writers is None or row["writer"] in writers
            if wanted and row.get("truth", "genuine") == "genuine":
                inks[row["writer"]].append(found_on(decode((folder / row["path"]).read_bytes()).pixels))
    return inks


def counterfeit(ink, seed, warp=unwarped):
    """What is found on a cheque that bears a print of `ink`, with strokes up to two pixels wider."""
    rng = np.random.default_rng(seed)
    zoom = 1.5 if ink.from_cheque else 1.0
    pixels = cv2.resize(np.pad(ink.pixels, 8), None, fx=zoom, fy=zoom)
    pixels = cv2.dilate(pixels, np.ones((rng.integers(1, 4),) * 2, np.uint8))
    design = int(rng.integers(DESIGNS))
    _, box = draw_cheque(~pixels, design, seed)
    pixels = warp(pixels, zoom * ink.pixels.shape[1] / (box.x1 - box.x0), rng)
    return found_on(draw_cheque(~pixels, design, seed)[0])


def copies_caught(history, count, seed):
    """(copies, `WARPS`)"""
    originals = np.linspace(0, len(history.inks) - 1, count).astype(int).tolist()
    return [
        [history.original_of(counterfeit(history.inks[row], seed + row, warp)) == row for warp in WARPS]
        for row in originals
    ]


def share(flags):
    return f"{np.mean(flags):.1%}" if len(flags) else "-"


def measure(folder, most_writers):
    with (folder / "references.csv").open() as file:
        writers = sorted({row["writer"] for row in csv.DictReader(file)})[:most_writers]
    references = genuine_inks(folder, "references.csv", writers)
    questioned = genuine_inks(folder, "questioned.csv", writers)
    source = folder.with_name(folder.name.removesuffix("-cheques"))
    sources = genuine_inks(source, "questioned.csv", writers) if source != folder and source.is_dir() else {}

    honest, made, composed = [], [], []
    for number, writer in enumerate(writers):
        history = History([ink for ink in references[writer] + questioned[writer] if ink])
        honest += history.honest_overlaps()
        made += copies_caught(history, COPIES_A_WRITER, 1000 * number)
        if sources:
            originals = History([ink for ink in references[writer] + sources[writer] if ink])
            composed += [originals.original_of(ink) is not None for ink in questioned[writer]]
    report(folder.name, honest, made, composed)


def report(name, honest, made, composed):
    pairs = [pair for overlaps in honest for pair in overlaps]
    false = sum(any(pair.is_same_writing for pair in overlaps) for overlaps in honest)
    nearest = max((pair.excess for pair in pairs), default=-1)
    cells = (name, len(made), *map(share, np.transpose(made)), share(composed), f"{false} of {len(honest):,}")
    print("|", " | ".join(map(str, cells)), f"| {nearest:.2f} | {len(pairs) / len(honest):.2f} |", flush=True)


def measure_crowd(count, samples=100):
    """The last `samples` takes are the honest ones, and each meets all the others."""
    history = History(sample_inks(3, count))
    honest = list(history.honest_overlaps(count - samples))
    report(f"one synthetic writer, {count} takes", honest, copies_caught(history, samples, 0), [])
    first, second = history.inks[:2]
    work = {"sketch": partial(sketch, first), "same_writing": partial(same_writing, first, second)}
    for size in (10, 100, count - 1):
        work[f"candidates among {size}"] = partial(candidates, history.sketches[-1], history.sketches[:size])
    print()
    for name, call in work.items():
        seconds = min(timeit.repeat(call, timer=time.process_time, number=1, repeat=20))
        print(f"{name}: {1000 * seconds:.2f} ms")


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("sets", nargs="*", type=Path)
    parser.add_argument("--writers", type=int, help="use only each set's first N writers")
    parser.add_argument("--crowd", type=int, help="at least 200")
    options = parser.parse_args()
    print("| Set | Copies | Caught | Stretched | Sheared | Waved | Composed | False copies", end=" ")
    print("| Highest honest excess | Candidates an honest one |\n" + "|---" * 10 + "|")
    for folder in options.sets:
        measure(folder.resolve(), options.writers)
    if options.crowd:
        measure_crowd(options.crowd)


if __name__ == "__main__":
    main()
