PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
EXAMPLE := examples/chr16

.PHONY: example test lint benchmark

example: $(VENV)/.product
	$(BIN)/genebench eval $(EXAMPLE)/refseq.gtf $(EXAMPLE)/augustus_rnaseq.gff $(EXAMPLE)/cgp_denovo.gff $(EXAMPLE)/cgp_rnaseq.gff

test: $(VENV)/.dev
	$(BIN)/pytest -n auto

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Installed as users install it, and apart: MultiQC brings a slower build of Polars.
benchmark:
	$(PYTHON) -m venv .venv-benchmark
	.venv-benchmark/bin/pip install --quiet '.[workflow]'
	.venv-benchmark/bin/python benchmarks/run.py $(SUITES)

$(VENV)/.product: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/.dev: $(VENV)/.product
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@
