PYTHON ?= python3

.PHONY: demo test wheel-check

demo: .venv/installed
	mkdir -p build
	.venv/bin/connote build examples/rail_posts.csv -o build/lexicon.tsv --report build/report.html

test: .venv-dev/installed
	.venv-dev/bin/ruff check .
	.venv-dev/bin/ruff format --check .
	.venv-dev/bin/mypy
	.venv-dev/bin/lint-imports --no-cache
	.venv-dev/bin/pytest

wheel-check: .venv-dev/installed
	PYTHON=$(PYTHON) bash .ci/check-wheel

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	.venv/bin/pip install --quiet -e .
	touch $@

.venv-dev/installed: pyproject.toml
	$(PYTHON) -m venv .venv-dev
	.venv-dev/bin/pip install --quiet -e '.[dev]'
	touch $@
