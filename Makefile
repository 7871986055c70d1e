PYTHON ?= python3

.PHONY: demo git-check test teacher-check wheel-check

demo: .venv/installed
	mkdir -p build
	.venv/bin/connote build examples/rail_posts.csv -o build/lexicon.tsv --report build/report.html

test: .venv-dev/installed
	.venv-dev/bin/ruff check .
	.venv-dev/bin/ruff format --check .
	.venv-dev/bin/mypy
	.venv-dev/bin/lint-imports --no-cache
	.venv-dev/bin/pytest --numprocesses 2 --dist loadfile

# It downloads PyTorch and 1.5 GB of models.
teacher-check: .venv-teacher/installed
	CONNOTE_TEST_MODELS=1 .venv-teacher/bin/pytest tests/test_teacher_models.py

wheel-check: .venv-dev/installed
	PYTHON=$(PYTHON) bash .ci/check-wheel

# The same from a git URL, so of the last commit and not of the working tree.
git-check:
	PYTHON=$(PYTHON) bash .ci/check-wheel git

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	.venv/bin/pip install --quiet -e .
	touch $@

.venv-dev/installed: pyproject.toml
	$(PYTHON) -m venv .venv-dev
	.venv-dev/bin/pip install --quiet -e '.[dev]'
	touch $@

.venv-teacher/installed: pyproject.toml
	$(PYTHON) -m venv .venv-teacher
	.venv-teacher/bin/pip install --quiet torch==2.13.0 pytest -e '.[teacher]'
	touch $@
