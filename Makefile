PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo console test lint

demo: .venv/.installed
	$(BIN)/pykettle run examples/onetable_A.kjb

console: .venv/.installed-server
	$(BIN)/pykettle serve examples/copy_all_tables --first-user demo

test: .venv/.installed-dev
	$(BIN)/pytest -n auto

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/pyvenv.cfg:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | .venv/pyvenv.cfg
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/.installed-server: pyproject.toml | .venv/pyvenv.cfg
	$(BIN)/pip install --quiet --editable ".[server]"
	touch $@ .venv/.installed

.venv/.installed-dev: pyproject.toml | .venv/pyvenv.cfg
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@ .venv/.installed .venv/.installed-server
