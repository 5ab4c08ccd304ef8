# Every target does its own set-up, inside this folder.
PYTHON ?= python3
UV := .tools/bin/uv
BIN := .venv/bin
# The Dask operator's schemas, against which deploy/kubernetes is validated.
SCHEMAS := .tools/dask-kubernetes
# PyTorch is large and only training needs it, so it has an environment of its own on top of .venv.
TRAINING := .tools/training

.PHONY: demo test lint benchmark weights test-training clean

demo: .venv/.runtime
	$(BIN)/paraph demo

test: .venv/.development $(SCHEMAS)
	$(BIN)/pytest -n 3 --dist loadfile

lint: .venv/.development
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

benchmark: .venv/.development
	$(BIN)/python -m benchmarks $(ARGS)

weights: $(TRAINING)/.ready
	$(TRAINING)/bin/python -m training $(ARGS)

test-training: $(TRAINING)/.ready
	$(TRAINING)/bin/python -m mypy --cache-dir $(TRAINING)/mypy training --exclude training/tests
	$(TRAINING)/bin/python -m pytest training/tests

clean:
	rm -rf .venv .tools

$(UV):
	$(PYTHON) -m venv .tools
	.tools/bin/pip install --quiet uv

.venv/.runtime: pyproject.toml uv.lock | $(UV)
	$(UV) sync --quiet --frozen --inexact --no-dev --python $(PYTHON)
	touch $@

.venv/.development: pyproject.toml uv.lock | $(UV)
	$(UV) sync --quiet --locked --python $(PYTHON)
	touch $@

$(SCHEMAS): | .venv/.development
	$(UV) pip install --quiet --no-deps --target $@ dask-kubernetes==2026.3.0

$(TRAINING)/.ready: training/requirements.txt | .venv/.development
	$(BIN)/python -m venv $(TRAINING)
	$(BIN)/python -c 'import site; print(f"import site; site.addsitedir({site.getsitepackages()[0]!r})")' \
		> $$(echo $(TRAINING)/lib/python*/site-packages)/development.pth
	$(TRAINING)/bin/pip install --quiet --requirement $<
	touch $@
