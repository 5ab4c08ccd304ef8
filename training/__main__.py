"""`python -m training` makes the networks' weights."""

from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import click

from paraph.networks import WEIGHTS, Name
from training.fitting import RECIPES, fit
from training.pages import fonts

_FOLDER = click.Path(file_okay=False, path_type=Path)


@click.command()
@click.argument("networks", nargs=-1, type=click.Choice(list(RECIPES)))
@click.option("--steps", type=click.IntRange(1), help="The steps to take, instead of the recipe's.")
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True)
@click.option("--checkpoints", type=_FOLDER, default=".tools/checkpoints", show_default=True)
@click.option(
    "--output", type=_FOLDER, default=WEIGHTS, help="Where the weights go, if not into the package."
)
def main(networks: tuple[Name, ...], steps: int | None, seed: int, checkpoints: Path, output: Path) -> None:
    """Train the networks, or those named, each on a core. Run it again to go on after an interruption."""
    fonts.fetch()
    for folder in (checkpoints, output):
        folder.mkdir(parents=True, exist_ok=True)
    with ProcessPoolExecutor(len(RECIPES)) as pool:
        for job in [pool.submit(fit, name, steps, seed, checkpoints, output) for name in networks or RECIPES]:
            job.result()


if __name__ == "__main__":
    main()
