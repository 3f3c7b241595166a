PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --constraint constraints.txt --editable

.PHONY: demo test lint

demo: .venv/has-tabscribe
	$(BIN)/tabscribe write examples/restaurants.csv
	@echo
	$(BIN)/tabscribe write examples/basketball.csv --group Game --entity Name

test: .venv/has-dev-tools
	$(BIN)/pytest -q

lint: .venv/has-dev-tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

.venv/has-tabscribe: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(INSTALL) .
	@touch $@

.venv/has-dev-tools: .venv/has-tabscribe
	$(INSTALL) '.[dev]'
	@touch $@
