# Each target installs what it needs into .venv. Pass flags as in `make report ARGS="--quick --lang es"`.

IS_USABLE := import ensurepip, sys; sys.exit(sys.version_info < (3, 11))
PYTHON ?= $(shell for python in python3 python3.13 python3.12 python3.11 python; do \
	$$python -c '$(IS_USABLE)' 2>/dev/null && echo $$python && break; done)
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: report book site test lint lint-page manual browser notebook bench test-slow test-train test-install test-oldest play-oldest clean
.DELETE_ON_ERROR:

report: $(VENV)/has-guinote
	$(BIN)/guinote report $(ARGS)

# The book that is shipped: its figures, and the Markdown and charts written from them in every language.
book: $(VENV)/has-guinote
	rm -rf build/book
	$(BIN)/guinote report --out build/book $(ARGS)
	$(BIN)/python tools/book.py build/book/figures.json
	$(BIN)/python tools/reference.py

site: $(VENV)/has-guinote
	$(BIN)/python tools/book.py --site build/site

# Many tests start a process, which would compile the sources anew wherever Python is told to write no bytecode.
test: $(VENV)/has-test
	$(BIN)/python -m compileall -q guinote engine analysis reports
	$(BIN)/pytest -q -n auto --maxprocesses 4 --dist worksteal $(ARGS)

test-slow: $(VENV)/has-test
	$(BIN)/pytest -q -n auto --maxprocesses 4 -m slow $(ARGS)

# mypy and import-linter do not follow setuptools' package-dir, so they are shown the layout that gets installed.
lint: $(VENV)/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	rm -rf build/view && mkdir -p build/view/guinote && cp pyproject.toml build/view
	cd build/view/guinote && ln -s ../../../guinote/* ../../../engine ../../../analysis ../../../reports .
	cd build/view && "$(abspath $(BIN))/mypy" --cache-dir ../mypy -p guinote
	cd build/view && "$(abspath $(BIN))/lint-imports" --no-cache

# The browser's scripts. Nothing else needs Node.
lint-page: tools/page/node_modules/.package-lock.json
	cd tools/page && npm run --silent lint

tools/page/node_modules/.package-lock.json: tools/page/package-lock.json
	cd tools/page && npm ci --silent --no-audit --no-fund

manual: $(VENV)/has-test
	$(BIN)/python tools/manual.py $(ARGS)

browser: $(VENV)/has-browser
	$(BIN)/pytest -q -m browser $(ARGS)

notebook: $(VENV)/has-notebook
	$(BIN)/pytest -q -m notebook $(ARGS)

test-train: $(VENV)/has-test $(VENV)/has-torch
	OMP_WAIT_POLICY=PASSIVE $(BIN)/pytest -q -m train $(ARGS)

bench: $(VENV)/has-bench
	$(BIN)/python benchmarks/speed.py $(ARGS)
	$(BIN)/python benchmarks/strength.py

test-install: $(VENV)/has-guinote
	.ci/installations $(BIN)/python $(or $(WAYS),$(ARGS),wheel sdist git)

test-oldest: build/oldest/has-test
	build/oldest/bin/pytest -q -n auto --maxprocesses 4 $(ARGS)

# Compiles the engine with the oldest numba that is claimed, and sees that it plays the same games.
play-oldest: build/oldest/has-test
	build/oldest/bin/pytest -q tests/compatibility/test_signature.py -k 'counting or master'
	build/oldest/bin/guinote compare champion:worlds=128 search:worlds=8 --games 2

build/oldest/has-test: pyproject.toml
	rm -rf build/oldest && $(PYTHON) -m venv build/oldest
	sed -nE '/^dependencies/,/^test/s/.*"([a-z0-9_-]+)>=([0-9.]+)[",].*/\1==\2/p' pyproject.toml > build/oldest/pins.txt
	build/oldest/bin/python -m pip install --quiet --no-compile --constraint build/oldest/pins.txt --editable '.[test]'
	@touch $@

clean:
	rm -rf $(VENV) build dist out *.egg-info tools/page/node_modules

$(VENV)/has-guinote: pyproject.toml
	$(if $(PYTHON),,$(error Found no Python 3.11 or later with venv and pip. Install one or pass PYTHON=PATH))
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable .
	@touch $@

# Any PyTorch from 2.9 will do. This one is known to work, and spares a newer one's download.
$(VENV)/has-torch: $(VENV)/has-guinote
	$(BIN)/python -c 'import torch' 2>/dev/null || $(BIN)/python -m pip install --quiet --disable-pip-version-check torch==2.13.0
	@touch $@

$(VENV)/has-%: $(VENV)/has-guinote
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[$*]'
	@touch $@
