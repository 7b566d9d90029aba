# `make demo` and `make test` need only Python and make. They keep everything in .venv.

FITS := import sys; sys.exit(not (3, 11) <= sys.version_info[:2] <= (3, 13))
PYTHON ?= $(shell for python in python3 python3.13 python3.12 python3.11; do \
	$$python -c '$(FITS)' 2>/dev/null && echo $$python && break; done)
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --python $(BIN)/python
INSTALLED := .venv/installed
PEERS := .venv/peers

.PHONY: demo test test-slow lint install lock bench lock-peers

demo: $(INSTALLED)
	$(BIN)/natcat classify -l world -l sports -l business -l "science technology" \
		"Oil tops 50 dollars a barrel as markets slide" \
		"Arsenal win the cup with a goal in extra time" \
		"Astronomers find water on a distant planet" \
		"Leaders meet in Geneva to agree on a ceasefire"

test: $(INSTALLED)
	$(BIN)/pytest

test-slow: $(INSTALLED)
	$(BIN)/pytest -m slow

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Some jobs only: make bench ONLY="e5-small lora". Other options: make bench BENCH=--help
bench: $(INSTALLED) $(PEERS)/installed
	$(BIN)/python -m benchmarks.run $(BENCH) $(ONLY)

install: $(INSTALLED)

# Keeps the versions already locked. To move one: make lock UPGRADE="-P numpy"
lock: $(BIN)/uv
	$(BIN)/uv pip compile setup.py --extra all --extra dev --universal --python-version 3.11 \
		--quiet --no-annotate --custom-compile-command "make lock" -o requirements.txt $(UPGRADE)

lock-peers: $(BIN)/uv
	$(BIN)/uv pip compile benchmarks/requirements.in --universal --python-version 3.11 \
		--quiet --no-annotate --custom-compile-command "make lock-peers" $(UPGRADE) \
		-o benchmarks/requirements.txt

$(INSTALLED): requirements.txt setup.py | $(BIN)/uv
	$(INSTALL) -r requirements.txt -e ".[all,dev]"
	@touch $@

# The lock only constrains, so that a CPU build of PyTorch, if pip finds one, brings no CUDA.
$(PEERS)/installed: benchmarks/requirements.txt | $(BIN)/uv
	$(BIN)/python -m venv $(PEERS)
	$(PEERS)/bin/python -m pip install --quiet -r benchmarks/requirements.in -c $<
	@touch $@

$(BIN)/uv:
	$(or $(PYTHON),$(error Expected Python 3.11, 3.12 or 3.13; name one with PYTHON=)) -m venv .venv
	$(BIN)/python -m pip install --quiet $(shell grep '^uv==' requirements.txt)
