# `make run`, `make quick` and `make test` need only Python 3.11+, git and make. They install into .venv on first use.
PYTHON ?= python3
EXTRAS ?= dev
BIN := .venv/bin
INSTALL ?= $(BIN)/pip install
PYTEST := $(BIN)/pytest -n auto --maxprocesses 4 --dist worksteal

# Without bytecode, every process that a test starts compiles litellm and MCP anew.
unexport PYTHONDONTWRITEBYTECODE

run: .venv/.run
	$(BIN)/evaluator run --server airline

# Leaves out the tests that start processes, are marked slow, or read the official data.
# Many of the rest wait for a server to stop, so four processes are faster than two even on two cores.
quick: .venv/.$(EXTRAS)
	TAU_MCP_TEST_DATA=/dev/null $(PYTEST) -n 4 --ignore tests/system -m 'not slow' -rfE

test: .venv/.$(EXTRAS)
	$(PYTEST)

lint: .venv/.$(EXTRAS)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Real training, in an environment of its own, since it needs torch. See docs/training-walkthrough.md.
training-examples: .venv-training/.installed
	mkdir -p runs/training
	PATH="$(CURDIR)/.venv-training/bin:$$PATH" $(MAKE) -C runs/training -f ../../examples/training/walkthrough.mk

.venv-training/.installed: pyproject.toml examples/training/constraints.txt
	test -d .venv-training || $(PYTHON) -m venv .venv-training
	.venv-training/bin/pip install --quiet --constraint examples/training/constraints.txt torch
	.venv-training/bin/pip install --quiet --constraint examples/training/constraints.txt \
		--editable . 'transformers[serving]' trl inspect-ai
	touch $@

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.run: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --quiet --constraint constraints.txt --editable .
	touch $@

.venv/.$(EXTRAS): pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --quiet --constraint constraints.txt --editable '.[$(EXTRAS)]'
	touch $@ .venv/.run

.PHONY: run quick test lint training-examples
