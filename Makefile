# PYTHON is the interpreter to build the environment from, if python3.14 is not on the PATH.
PYTHON ?= $(firstword $(shell command -v python$(shell cat .python-version)) python3)
BIN := .venv/bin
PIP := $(BIN)/python -m pip --disable-pip-version-check --quiet --quiet
NODE_MODULES := wallet_app/node_modules/.package-lock.json
APP := api_server/webapp/dist/index.html
APP_SOURCES := $(shell find wallet_app/src wallet_app/public) wallet_app/index.html wallet_app/vite.config.js
CONTRACT := $(BIN)/python wallet_app/tools/contract.py

# Packages are compiled on first use, and each service's start depends on keeping that.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test programs lint lint-app app app-if-possible app-types audit bench soak lock

run:
	@$(MAKE) --silent --jobs=2 .venv/.run app-if-possible
	@exec $(BIN)/payzer run

audit: .venv/.run
	@exec $(BIN)/payzer audit

test:
	@$(MAKE) --no-print-directory --jobs=3 --output-sync lint lint-app app programs
	$(BIN)/pytest --numprocesses 3 --dist loadfile --no-loadscope-reorder $(ARGS)

# Installed before the test processes start, so that two package managers never run at once.
programs: .venv/.dev
	@$(BIN)/python -m tests.support.programs

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy

lint-app: .venv/.run $(NODE_MODULES)
	$(CONTRACT) | node wallet_app/tools/types.js --check
	cd wallet_app && npm run --silent lint

# Regenerates the app's types from the API's contract.
app-types: .venv/.run $(NODE_MODULES)
	$(CONTRACT) | node wallet_app/tools/types.js

app: $(APP)

# The backend runs without the app, and `payzer run` then says that it was left out.
app-if-possible:
	@if command -v npm >/dev/null; then $(MAKE) app || true; fi

bench: .venv/.run
	@exec $(BIN)/python -m tools.bench $(ARGS)

soak: .venv/.run
	@exec $(BIN)/python -m tools.soak $(ARGS)

# Pins the newest release of every dependency. Needs uv.
lock:
	uv pip compile --quiet --universal --no-header --no-annotate --upgrade pyproject.toml -o requirements.lock
	uv pip compile --quiet --universal --no-header --no-annotate --upgrade pyproject.toml --group dev -o requirements-dev.lock

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 14) or sys.exit("Payzer needs Python 3.14 or newer. Install it, or name it: make run PYTHON=/path/to/python")'
	$(PYTHON) -m venv .venv

.venv/.run: requirements.lock | $(BIN)/python
	@echo "Installing Python packages into .venv"
	@$(PIP) install --no-deps --no-compile --requirement requirements.lock
	@$(PIP) install --no-deps --editable .
	@touch $@

.venv/.dev: requirements-dev.lock .venv/.run
	@echo "Installing test tools into .venv"
	@$(PIP) install --no-deps --no-compile --requirement requirements-dev.lock
	@touch $@

$(NODE_MODULES): wallet_app/package-lock.json
	@echo "Installing Node.js packages into wallet_app/node_modules"
	@cd wallet_app && npm ci --loglevel=error

$(APP): $(NODE_MODULES) $(APP_SOURCES)
	@echo "Building the wallet app"
	@cd wallet_app && npm run --silent build
