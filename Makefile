# `make` runs vic3d on a sample and `make test` runs every check. Each sets up what it needs first.

BIN := .venv/bin
export PYTHONDONTWRITEBYTECODE :=

.PHONY: run test lint

run: .venv/run.stamp
	@scripts/system-packages run
	@if [ -n "$$DISPLAY$$WAYLAND_DISPLAY" ]; then $(BIN)/vic3d; \
	else echo "No display: writing result files and a picture to results/ instead of opening the window."; \
	$(BIN)/vic3d cluster data/shapes.csv --out results --image; fi

test: lint
	@scripts/system-packages test
	$(BIN)/pytest -q -n 2 --dist loadfile

lint: .venv/test.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/uv:
	@python3 -c "import ensurepip" 2>/dev/null || scripts/system-packages venv
	python3 -m venv .venv
	$(BIN)/pip install --quiet uv

.venv/run.stamp: pyproject.toml | $(BIN)/uv
	$(BIN)/uv pip install --quiet --python .venv --compile-bytecode --editable .
	@touch $@

.venv/test.stamp: pyproject.toml | $(BIN)/uv
	$(BIN)/uv pip install --quiet --python .venv --compile-bytecode --editable ".[dev]"
	@touch $@ .venv/run.stamp
