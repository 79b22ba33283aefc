PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
READY := $(VENV)/.ready
COMPILE := $(BIN)/uv pip compile --quiet --universal --python-version 3.10 --no-header --no-annotate

.PHONY: release test audit lint bench rehearse lock

release: $(READY)
	$(BIN)/bellmark release

test: $(READY)
	$(BIN)/pytest -n auto --dist loadgroup

audit: $(READY)
	$(BIN)/bellmark audit

# Stubs and solutions share their module names, so mypy takes each folder in turn.
lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	MYPYPATH=autograder:student_template $(BIN)/mypy autograder student_template assignments $(wildcard scripts)
	for solution in reference reference/other_solutions/*/; do \
		MYPYPATH=$$solution:reference:student_template $(BIN)/mypy $$solution/*.py || exit 1; \
	done

bench: $(READY)
	$(BIN)/python -m scripts.bench

rehearse: release
	PYTHON=$(BIN)/python bash scripts/rehearse.sh

lock: $(READY)
	$(BIN)/pip install --quiet uv
	$(COMPILE) pyproject.toml --extra dev -o requirements-dev.txt
	$(COMPILE) assignments/grader-requirements.in -c requirements-dev.txt -o assignments/grader-requirements.txt

$(READY): pyproject.toml requirements-dev.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet -r requirements-dev.txt
	$(BIN)/pip install --quiet --no-deps --no-build-isolation -e .
	$(BIN)/python -m compileall -q autograder
	touch $@
