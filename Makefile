# Every target does its own set-up, inside this folder.
PYTHON ?= python3
UV := .tools/bin/uv
BIN := .venv/bin
# The Dask operator's schemas, against which deploy/kubernetes is validated.
SCHEMAS := .tools/dask-kubernetes

.PHONY: demo test lint benchmark clean

demo: .venv/.runtime
	$(BIN)/paraph demo

test: .venv/.development $(SCHEMAS)
	$(BIN)/pytest -n 2 --dist loadfile

lint: .venv/.development
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

benchmark: .venv/.development
	$(BIN)/python -m benchmarks $(ARGS)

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
