# Each target sets up what it needs in .venv. Only compilers and Python have to be there already.

PYTHON ?= python3
BIN := .venv/bin
BUILD := build/release
RUN := PATH="$(CURDIR)/$(BIN):$(CURDIR)/build/ispc/bin:$$PATH"

SOURCES := CMakeLists.txt pyproject.toml \
	$(shell find cmake include laws python src -name __pycache__ -prune -o -print)
C_FILES := $(shell find bench examples include src tests -name '*.[ch]' -o -name '*.cpp')
BENCH ?= --write

.PHONY: demo test lint format docs bench clean

demo: .venv/lusine.done
	$(BIN)/lusine resample examples/data/tumble.txt --rate 100 -o build/tumble-100hz.txt
	head -n 5 build/tumble-100hz.txt
	$(BIN)/lusine compare examples/data/tumble.txt
	$(BIN)/lusine plot examples/data/tumble.txt -o build/tumble.png
	@echo "Wrote build/tumble-100hz.txt and build/tumble.png"

test: .venv/lusine.done .venv/test.done
	$(RUN) cmake --build $(BUILD)
	$(RUN) ctest --test-dir $(BUILD) --output-on-failure
	$(RUN) pytest -q

lint: .venv/lusine.done .venv/lint.done
	$(BIN)/ruff format --check
	$(BIN)/ruff check
	$(BIN)/mypy
	@$(BIN)/clang-format --dry-run --Werror $(C_FILES)
	$(RUN) tools/tidy $(BUILD)

format: .venv/lint.done
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format
	@$(BIN)/clang-format -i $(C_FILES)

docs: .venv/lusine.done .venv/docs.done .venv/test.done
	$(RUN) mkdocs build --strict
	@echo "Open build/site/index.html"

bench: .venv/lusine.done .venv/peers.done
	$(RUN) cmake --build $(BUILD) --target lusine_shared
	$(RUN) python bench/run.py $(BENCH)

clean:
	rm -rf .venv build

$(BIN)/python:
	$(PYTHON) -m venv --clear .venv
	$(BIN)/python -m pip install -q 'pip>=25.1'

# A dependency group of pyproject.toml.
.venv/%.done: pyproject.toml | $(BIN)/python
	$(BIN)/pip install -q --group $*
	@touch $@

# The wheel is built in a folder that is kept, so the C tests and the next build share its objects.
.venv/lusine.done: .venv/build.done $(SOURCES)
	@echo "Building Lusine. The first time takes a few minutes."
	$(RUN) pip install -q --no-build-isolation --no-deps . -C build-dir=$(BUILD) \
		-C cmake.define.LUSINE_TESTS=ON
	@touch $@

# One at a time, since a peer that cannot be installed is only skipped.
.venv/peers.done: bench/peers.txt .venv/build.done
	-xargs -n 1 $(BIN)/pip install -q < bench/peers.txt
	-command -v ispc || micromamba create -q -y -p "$(CURDIR)/build/ispc" -c conda-forge ispc
	@touch $@
