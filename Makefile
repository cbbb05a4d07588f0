# Every target sets itself up, from Python 3.11+ and make alone.
PYTHON ?= python3
BIN := .venv/bin
# Many tests wait for a process or a server, so there are more workers than a small machine has cores.
PYTEST := -m pytest -q -n 4 --dist worksteal
OLDEST_SDK := PYTHONPATH="$(CURDIR)/.venv/sdk4"

.PHONY: demo test test-live test-local test-frameworks record-spans bench reference

demo: .venv/base
	$(BIN)/redteam demo

# Everything on the newest SDK, then what touches the SDK on the oldest.
test: .venv/dev .venv/sdk4
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python $(PYTEST)
	$(OLDEST_SDK) $(BIN)/python $(PYTEST) -m sdk

# The same scenarios against the server in LANGFUSE_BASE_URL, which .env may set. They leave test-* data behind.
test-live: .venv/dev .venv/sdk4
	REDTEAM_TEST_LIVE=1 $(BIN)/python $(PYTEST)
	REDTEAM_TEST_LIVE=1 $(OLDEST_SDK) $(BIN)/python $(PYTEST) -m sdk

test-local: .venv/local
	$(BIN)/python -m pytest -q -m local

# The agent frameworks themselves, against a scripted model. They are large, so they have their own environment.
# The recipe in examples/node-service needs Node 20 or newer.
test-frameworks: .venv/frameworks/ready .venv/frameworks/node_modules
	.venv/frameworks/bin/python $(PYTEST) tests/frameworks

record-spans: .venv/frameworks/ready
	.venv/frameworks/bin/python -m tests.frameworks.record tests/spans/recorded

bench: .venv/dev
	$(BIN)/python -m bench.rules
	$(BIN)/python -m bench.gate
	$(BIN)/python -m bench.coverage
	$(BIN)/python -m bench.speed
	$(BIN)/python -m bench.traces

# The files that are made from the code.
reference: .venv/base
	$(BIN)/python -m tools.reference > docs/reference.md
	$(BIN)/redteam schema config > schemas/redteam.schema.json
	$(BIN)/redteam schema cases > schemas/cases.schema.json

.venv/pyvenv.cfg:
	$(PYTHON) -m venv $(@D)

.venv/base: .venv/pyvenv.cfg pyproject.toml
	$(BIN)/pip install -q -e .
	touch $@

.venv/dev: .venv/pyvenv.cfg pyproject.toml
	$(BIN)/pip install -q --upgrade -e '.[test,lint]' 'langfuse>=5'
	touch $@

.venv/local: .venv/dev
	$(BIN)/pip install -q -e '.[local]'
	touch $@

.venv/frameworks/ready: pyproject.toml tests/frameworks/requirements.txt
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install -q --upgrade -e '.[server]' pytest pytest-xdist -r tests/frameworks/requirements.txt
	touch $@

.venv/frameworks/node_modules: examples/node-service/package.json | .venv/frameworks/ready
	cp $< $(@D)
	cd $(@D) && npm install --no-package-lock --ignore-scripts --no-audit --no-fund
	touch $@

# It needs the same packages as the newest, so it is laid over them.
.venv/sdk4: .venv/pyvenv.cfg
	$(BIN)/pip install -q --upgrade --no-deps --target $@ 'langfuse==4.18.*'
	touch $@
