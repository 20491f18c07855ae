# `make run` and `make test` need only Python 3.11+, git and make. They install into .venv on first use.
PYTHON ?= python3
EXTRAS ?= dev
BIN := .venv/bin
INSTALL ?= $(BIN)/pip install

run: .venv/.run
	$(BIN)/evaluator run --server airline

test: .venv/.$(EXTRAS)
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile

lint: .venv/.$(EXTRAS)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.run: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --quiet --constraint constraints.txt --editable .
	touch $@

.venv/.$(EXTRAS): pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --quiet --constraint constraints.txt --editable '.[$(EXTRAS)]'
	touch $@ .venv/.run

.PHONY: run test lint
