import pytest
from PIL import Image

from helpers import manifest
from paraph.synthetic.signatures import draw_signature


def _labelled_set(folder, writers):
    """Each writer has 4 references, 2 more takes, 2 imitations and someone else's signature."""

    def drawn(writer, take, forged=False):
        name = f"{writer}-{take}-{forged}.png"
        Image.fromarray(draw_signature(writer, take, forged=forged)).save(folder / name)
        return name

    references, questioned = [], []
    for number, writer in enumerate(writers):
        claim = {"writer": f"{number:03}"}
        references += [claim | {"path": drawn(writer, take)} for take in range(4)]
        for take in (4, 5):
            questioned.append(claim | {"path": drawn(writer, take), "truth": "genuine"})
            questioned.append(claim | {"path": drawn(writer, take, forged=True), "truth": "skilled"})
        questioned.append(claim | {"path": drawn(writers[number - 1], 4), "truth": "random"})
    manifest(folder / "references.csv", references)
    manifest(folder / "questioned.csv", questioned)
    return folder


@pytest.fixture(scope="session")
def labelled(tmp_path_factory):
    return _labelled_set(tmp_path_factory.mktemp("first", numbered=False), range(4))


@pytest.fixture(scope="session")
def other_labelled(tmp_path_factory):
    return _labelled_set(tmp_path_factory.mktemp("second", numbered=False), range(10, 12))
