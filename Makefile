# Every target does its own set-up. It needs only Python 3.11 or later, and make.
PYTHON ?= python3
BIN := .venv/bin
UV := $(or $(shell command -v uv),.uv/bin/uv)

.DEFAULT_GOAL := help
.PHONY: help report notebooks test test-browser test-wheel lint bench clean

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "  make %-13s %s\n", $$1, $$2}' Makefile

report: .venv/.core ## Write the PDFs to reports/ (RULES=FILE reports on a variant)
	@$(BIN)/teladi-sim report $(if $(RULES),--rules "$$RULES")

notebooks: .venv/.notebooks ## Open the notebooks in JupyterLab
	$(BIN)/jupyter lab notebooks $(if $(filter 0,$(shell id -u)),--allow-root)

test: .venv/.dev ## Run the tests, the notebooks and the examples in the docs
	$(BIN)/pytest -n auto --dist loadgroup

test-browser: .venv/.dev ## Drive JupyterLab in Chromium, which must be on the PATH
	$(BIN)/pytest tests/browser

test-wheel: .venv/.dev ## Build the wheel, install it elsewhere and use it
	UV="$(abspath $(UV))" $(BIN)/pytest tests/installed

lint: .venv/.dev ## Run ruff and mypy
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: .venv/.dev ## Time everything beside numpy, Numba and icepool (ONLY=rolls picks a suite)
	$(BIN)/python -m tests.benchmarks $(ONLY)

clean: ## Remove the environment and the caches
	rm -rf .venv .uv .hypothesis .mypy_cache .pytest_cache .ruff_cache dist

# A stamp for each set of packages, so that a report does not wait for JupyterLab to install.
SYNC_core := --no-dev
SYNC_notebooks := --no-dev --extra notebooks
SYNC_dev := --all-extras
.venv/.core .venv/.notebooks .venv/.dev: .venv/.%: pyproject.toml uv.lock | $(UV)
	@echo "Installing into .venv ..." >&2
	@"$(UV)" sync --quiet --frozen --inexact --python "$$($(PYTHON) -c 'import sys; print(sys.executable)')" $(SYNC_$*)
	@touch $@

.uv/bin/uv:
	@$(PYTHON) -m venv .uv
	@.uv/bin/pip install --quiet uv
