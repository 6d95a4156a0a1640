PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint

demo: .venv/.app
	$(BIN)/shredtui demo

test: lint
	$(BIN)/pytest -q -n 2 --dist loadfile

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/.app: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -e .
	touch $@

.venv/.dev: .venv/.app
	$(BIN)/pip install -q -e ".[dev]"
	touch $@
