# Each target sets up what it needs in .venv. Only Python 3.11 or later and make are required.
PYTHON ?= python3
LAMBDA_PYTHON ?= python3.13
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check
PYTEST := $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal $(ARGS)
PIN := uv pip compile pyproject.toml --quiet --universal --python-version 3.11 --no-annotate \
	--custom-compile-command "make pins"

.PHONY: run test test-all lint format pins package deploy

run: .venv/runtime-installed
	$(BIN)/sortwell serve $(ARGS)

# The workers fill the cores, so threads of the maths library would only wait for each other.
test: .venv/dev-installed
	SORTWELL_TEST_QUICK=1 OPENBLAS_NUM_THREADS=1 $(PYTEST)

test-all: .venv/dev-installed
	$(PYTEST)

lint: .venv/dev-installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

format: .venv/dev-installed
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format

# Needs Python 3.13 as well, which is Lambda's: as python3.13, or named by LAMBDA_PYTHON.
package: .venv/aws-installed
	$(BIN)/python -m infra.package --python $(LAMBDA_PYTHON)

deploy: package
	$(BIN)/python -m infra.deploy $(ARGS)

# Needs uv. Keeps the versions already pinned, unless ARGS=--upgrade.
pins:
	$(PIN) $(ARGS) --output-file requirements.txt
	$(PIN) $(ARGS) --extra aws --constraints requirements.txt --output-file requirements-aws.txt
	$(PIN) $(ARGS) --all-extras --constraints requirements-aws.txt --output-file requirements-dev.txt

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Sortwell needs Python 3.11 or later. Name one: make PYTHON=python3.13")'
	$(PYTHON) -m venv .venv

.venv/runtime-installed: requirements.txt pyproject.toml | $(BIN)/pip
	$(INSTALL) --requirement requirements.txt --editable .
	@$(BIN)/python -m compileall -q app
	@touch $@

.venv/aws-installed: requirements-aws.txt .venv/runtime-installed
	$(INSTALL) --requirement requirements-aws.txt
	@touch $@

.venv/dev-installed: requirements-dev.txt pyproject.toml | $(BIN)/pip
	$(INSTALL) --requirement requirements-dev.txt --editable .
	@$(BIN)/python -m compileall -q app
	@touch $@ .venv/runtime-installed .venv/aws-installed
