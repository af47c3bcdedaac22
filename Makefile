PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready
LOWEST ?= $(or $(TMPDIR),/tmp)/clustory-lowest
HAS_WHEELS := import os, sys; intel_mac = (sys.platform, os.uname()[4]) == ("darwin", "x86_64"); \
	sys.exit(not (3, 11) <= sys.version_info[:2] <= (3, 13 if intel_mac else 14))

.PHONY: examples setup test lint test-slurm test-conda test-wheels test-lowest benchmark docs pins

examples: $(READY)
	$(BIN)/snakemake

setup: $(READY)

$(READY): envs/requirements.txt pyproject.toml
	@$(PYTHON) -c '$(HAS_WHEELS)' || \
		{ echo "make needs Python 3.11 to 3.14, or to 3.13 on an Intel Mac. Try: make PYTHON=python3.13"; exit 1; }
	$(PYTHON) -m venv .venv
	@# Snakemake needs immutables, which has no wheel for 3.14. Left uncompiled, it runs as Python.
	CC=true LDSHARED=true $(BIN)/python -m pip install --quiet --no-cache-dir \
		--constraint envs/requirements.txt immutables
	$(BIN)/python -m pip install --quiet --requirement envs/requirements.txt
	$(BIN)/python -m pip install --quiet --no-deps --editable .
	$(BIN)/python -m compileall -q workflow/clustory
	touch $@

test: lint
	$(BIN)/pytest --numprocesses 2 --dist loadfile

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint

test-slurm: $(READY)
	$(BIN)/pytest -m slurm tests/deployment

test-conda: $(READY)
	$(BIN)/pytest -m conda tests/deployment

test-wheels: $(READY)
	$(BIN)/pytest -m wheels tests/deployment

# The oldest version of each direct dependency that pyproject.toml allows. The Slurm plugin is left
# out, as it needs later ones.
test-lowest: $(READY)
	$(BIN)/uv venv --quiet --clear --python 3.11 $(LOWEST)
	$(BIN)/uv pip compile pyproject.toml --extra h5ad --extra umap --resolution lowest-direct \
		--python $(LOWEST) --quiet --output-file $(LOWEST)/lowest.txt
	$(BIN)/uv pip install --quiet --python $(LOWEST) --requirement $(LOWEST)/lowest.txt --group dev \
		--overrides $(LOWEST)/lowest.txt
	$(BIN)/uv pip install --quiet --python $(LOWEST) --no-deps --editable .
	$(LOWEST)/bin/pytest -m lowest tests/deployment
	$(LOWEST)/bin/pytest --numprocesses 2 --dist loadfile $(TESTS)

benchmark: $(READY)
	$(BIN)/uv pip install --quiet --python .venv --group benchmark --constraints envs/requirements.txt
	$(BIN)/python -m benchmarks $(PARTS)

docs: $(READY)
	$(BIN)/clustory settings > docs/settings.md
	$(BIN)/clustory schema > docs/config.schema.json

pins:
	$(BIN)/uv pip compile pyproject.toml --all-extras --group dev --universal --python-version 3.11 \
		--no-annotate --no-header --quiet --output-file envs/requirements.txt
