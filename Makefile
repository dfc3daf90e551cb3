PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: demo test quick bench docs check lint tree

demo: $(INSTALLED)
	@$(BIN)/sfsim demo

test: $(INSTALLED)
	$(BIN)/pytest -q -n auto

quick: $(INSTALLED)
	$(BIN)/pytest -q -n auto -m "not slow"

bench: $(INSTALLED)
	@$(BIN)/pip install --quiet --disable-pip-version-check --editable ".[benchmarks]"
	$(BIN)/python benchmarks/run.py

docs: $(INSTALLED)
	$(BIN)/python docs/generate.py

check: test lint

lint: $(INSTALLED) tree
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	cd build/tree && ../../$(BIN)/mypy --config-file ../../pyproject.toml --strict -p sfsim
	cd build/tree && ../../$(BIN)/lint-imports ../../pyproject.toml --no-cache

# mypy and import-linter do not follow setuptools' folder mapping, so they get the installed shape.
tree:
	@rm -rf build/tree/sfsim && mkdir -p build/tree/sfsim
	@for part in sfsim/* jobs limits scenarios soql; do ln -s "$$PWD/$$part" build/tree/sfsim/; done

$(INSTALLED): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --editable ".[dev]"
	@touch $@
