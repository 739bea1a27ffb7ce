# Needs only Python 3.11 or later, and make. Each target sets up what it uses.
PYTHON ?= python3
BIN := .venv/bin
BIN_ALL := .venv-all/bin
PIP := -m pip install --quiet --disable-pip-version-check
PYTEST := -m pytest -q -n auto --maxprocesses 4

.PHONY: demo test test-all lint format schema

demo: .venv/.base
	$(BIN)/tieout demo

test: .venv/.dev
	$(BIN)/python $(PYTEST)

# The heavy tests have an environment of their own, so the others prove that no SDK is needed.
# They start PostgreSQL and Chromium, which must be installed, and download a few small models.
test-all: test .venv-all/.all
	$(BIN_ALL)/python $(PYTEST) --dist loadfile -m heavy

# mypy reads the types of the frameworks that the adapters import.
lint: .venv/.dev .venv-all/.all
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN_ALL)/mypy
	$(BIN)/lint-imports --no-cache

format: .venv/.dev
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

schema: .venv/.base
	$(BIN)/python -c "import json, tieout; \
		print(json.dumps(tieout.Report.model_json_schema(), indent=2))" > docs/report.schema.json

.venv/pyvenv.cfg .venv-all/pyvenv.cfg:
	@$(PYTHON) -c "import sys; sys.exit(sys.version_info < (3, 11) and \
		'tieout needs Python 3.11 or later; try: make PYTHON=python3.11')"
	$(PYTHON) -m venv $(@D)

.venv/.base: pyproject.toml requirements/dev.txt | .venv/pyvenv.cfg
	$(BIN)/python $(PIP) -c requirements/dev.txt -e .
	@touch $@

.venv/.dev: .venv/.base
	$(BIN)/python $(PIP) -r requirements/dev.txt
	@touch $@

.venv-all/.all: pyproject.toml requirements/dev.txt requirements/all.txt | .venv-all/pyvenv.cfg
	$(BIN_ALL)/python $(PIP) -r requirements/all.txt -e ".[all]"
	@touch $@
