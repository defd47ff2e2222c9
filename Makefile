PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint bench gallery

demo: .venv/.base
	$(BIN)/timt-render demo --out out/demo --overwrite

test: .venv/.dev
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadgroup

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.base
	$(BIN)/python -m benchmarks.speed.rendering

gallery: .venv/.base
	$(BIN)/python -m benchmarks.gallery

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.base: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@ .venv/.base
