PYTHON ?= python3
BIN := .venv/bin
# Bytecode is kept, since the tests start hundreds of processes.
PYTEST := PYTHONDONTWRITEBYTECODE= $(BIN)/pytest --numprocesses=logical --maxprocesses=4
UNPINNED := { echo 'The pinned versions do not install here. Taking any that fit.'; $(BIN)/pip install --prefer-binary --editable '.[test]'; }

.PHONY: lab playground test test-all lint notebooks screenshots constraints

lab: .venv/lab
	$(BIN)/lmexplore lab notebooks $(ARGS)

playground: .venv/lab
	$(BIN)/python -m tools.demo_playground build/playground

test: .venv/installed
	$(PYTEST) -m 'not slow' $(ARGS)

test-all: .venv/installed
	$(PYTEST) $(ARGS)

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

notebooks: .venv/installed
	$(BIN)/python tools/refresh_notebooks.py

screenshots: .venv/installed
	$(BIN)/python -m tools.screenshots
	$(BIN)/python -m tools.animation

# Pins the newest releases that pyproject.toml allows, but for torch. Run the tests before committing the result.
constraints:
	$(PYTHON) -m venv --clear build/pins
	build/pins/bin/pip install $$(grep '^torch==' constraints.txt) '.[test]'
	{ head -n 1 constraints.txt; build/pins/bin/pip freeze --exclude lmexplore | sed 's/+.*//'; } > build/constraints.txt
	mv build/constraints.txt constraints.txt

# A user needs only the package, with whichever versions have wheels for this Python and this system.
.venv/lab: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --prefer-binary --editable .
	touch $@

# The tests take the pinned versions. Where those do not install they take any that fit, except in CI.
.venv/installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --constraint constraints.txt --editable '.[test]' $(if $(CI),,|| $(UNPINNED))
	touch $@ .venv/lab

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "lmexplore needs Python 3.11 or later. Name one: make PYTHON=python3.12")'
	@$(PYTHON) -c 'import platform, sys; sys.exit((sys.platform, platform.machine()) == ("darwin", "x86_64") and "PyPI has no recent torch for an Intel Mac. Use conda, as README.md says under Other ways in.")'
	$(PYTHON) -m venv .venv
