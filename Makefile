# `make demo` and `make test` need only make and any Python 3. They install uv in .uv, which finds
# or fetches the Python of .python-version and keeps everything else in .venv.

PYTHON := $(shell cat .python-version)
BIN := .venv/bin
UV := .uv/bin/uv
COMPILE := $(UV) pip compile --universal --python-version $(PYTHON) --quiet --no-annotate
INSTALLED := .venv/installed
PEERS := peers onnx
SERVING := .venv/serving

.PHONY: demo test test-slow lint install lock bench lock-peers

demo: $(INSTALLED)
	$(BIN)/natcat classify -l world -l sports -l business -l "science technology" \
		"Oil tops 50 dollars a barrel as markets slide" \
		"Arsenal win the cup with a goal in extra time" \
		"Astronomers find water on a distant planet" \
		"Leaders meet in Geneva to agree on a ceasefire"

test: $(INSTALLED)
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile

test-slow: $(INSTALLED) $(SERVING)/installed
	NATCAT_SERVING_PYTHON=$(SERVING)/bin/python $(BIN)/pytest -m slow

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Some jobs only: make bench ONLY="e5-small lora". Other options: make bench BENCH=--help
bench: $(INSTALLED) $(PEERS:%=.venv/%/installed)
	$(BIN)/python -m benchmarks.run $(BENCH) $(ONLY)

install: $(INSTALLED)

# Keeps the versions already locked. To move one: make lock UPGRADE="-P numpy"
lock: $(UV)
	$(COMPILE) setup.py --extra all --extra dev --custom-compile-command "make lock" \
		-o requirements.txt $(UPGRADE)

lock-peers: $(UV)
	for name in $(PEERS) learners; do $(COMPILE) benchmarks/requirements/$$name.in $(UPGRADE) \
		--custom-compile-command "make lock-peers" -o benchmarks/requirements/$$name.txt || exit; done

$(INSTALLED): requirements.txt setup.py .venv/pyvenv.cfg
	$(UV) pip install --python $(BIN)/python -r requirements.txt -e ".[all,dev]"
	@touch $@

.venv/pyvenv.cfg: .python-version | $(UV)
	$(UV) venv --clear --python $(PYTHON) .venv

# The peers need an older tokenizers than we do.
.venv/%/installed: benchmarks/requirements/%.txt .venv/pyvenv.cfg
	$(UV) venv --clear --python $(PYTHON) $(@D)
	$(UV) pip install --quiet --python $(@D)/bin/python -r $<
	@touch $@

# The TensorFlow of the newest TF Serving has no build for our Python, and fails on NumPy 2.6.
$(SERVING)/installed: .venv/pyvenv.cfg
	$(UV) venv --clear --python ">=3.10,<3.14" $(SERVING)
	$(UV) pip install --python $(SERVING)/bin/python "tensorflow==2.21.*" "tensorflow-text==2.21.*" "numpy<2.6"
	@touch $@

# From outside the project, where pyenv would insist on .python-version.
$(UV):
	cd / && python3 -m venv "$(CURDIR)/.uv"
	.uv/bin/python -m pip install --quiet $(shell grep '^uv==' requirements.txt)
