"""A few steps of the real recipe."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import onnxruntime
import pytest
import torch
from training import fitting, stream

from paraph import networks
from paraph.finding.find import find_signatures
from paraph.synthetic.cheques import draw_cheque
from paraph.synthetic.signatures import draw_signature


def test_the_command_makes_weights_that_the_finder_runs(tmp_path, monkeypatch):
    options = ["--steps", "2", "--checkpoints", tmp_path, "--output", tmp_path]
    subprocess.run([sys.executable, "-m", "training", *options], check=True)
    for name in fitting.RECIPES:
        made, shipped = (folder / f"{name}.onnx" for folder in (tmp_path, networks.WEIGHTS))
        assert made.stat().st_size == pytest.approx(shipped.stat().st_size, rel=0.001)
    monkeypatch.setattr(networks, "WEIGHTS", tmp_path)
    monkeypatch.setattr(networks, "_session", networks._session.__wrapped__)
    pixels, box = draw_cheque(draw_signature(1, 0), 1, 1)
    trace = []
    find_signatures(pixels, layout="cheque", box=box, trace=trace)
    assert trace


def test_an_interrupted_run_ends_with_the_same_weights(tmp_path, monkeypatch):
    for module in (fitting, stream):
        monkeypatch.setattr(module, "ROUND", 2)
    whole, broken = tmp_path / "whole", tmp_path / "broken"
    for folder in (whole, broken):
        folder.mkdir()
    fitting.fit("detector", 4, 0, whole, whole)

    recipe = fitting.RECIPES["detector"]

    def loss_until_a_checkpoint(outputs, batch):
        if any(broken.iterdir()):
            raise InterruptedError
        return recipe.loss(outputs, batch)

    with monkeypatch.context() as patch, pytest.raises(InterruptedError):
        patch.setitem(fitting.RECIPES, "detector", replace(recipe, loss=loss_until_a_checkpoint))
        fitting.fit("detector", 4, 0, broken, broken)
    fitting.fit("detector", 4, 0, broken, broken)
    assert (broken / "detector.onnx").read_bytes() == (whole / "detector.onnx").read_bytes()


@pytest.mark.parametrize("name", fitting.RECIPES)
def test_the_exported_network_is_the_trained_one_at_any_size(tmp_path, name):
    network = fitting.RECIPES[name].network()
    inputs = {"planes": torch.rand(1, 2, 96, 224)}
    if name == "describer":
        inputs = {
            "planes": torch.randint(256, (1, 3, 96, 224), dtype=torch.uint8),
            "grid": torch.rand(1, 1, 30, 2),
        }
    fitting.export(network, tmp_path / "network.onnx")
    outputs = onnxruntime.InferenceSession(tmp_path / "network.onnx").run(
        None, {key: value.numpy() for key, value in inputs.items()}
    )
    for output, expected in zip(outputs, network(**inputs), strict=True):
        np.testing.assert_allclose(output, expected.detach(), atol=1e-3)
