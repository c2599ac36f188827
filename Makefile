# Each target does all its own set-up. CMake does the building: see CMakePresets.json.
PYTHON ?= python3
VENV := $(CURDIR)/build/venv

.PHONY: build demo test test-aarch64 lint site bench fuzz format develop clean

build:
	@scripts/install-packages build
	@cmake -S . -B build/user -G Ninja --log-level=WARNING >/dev/null
	@cmake --build build/user

demo: build
	@scripts/demo build/user

# Python itself is not built with ASan, and leaves much unfreed.
SANITIZED_PYTHON = LD_PRELOAD="$$($(CC) -print-file-name=libasan.so) $$($(CC) -print-file-name=libstdc++.so)" \
	ASAN_OPTIONS=detect_leaks=0 PYTHONMALLOC=malloc PYTHONPATH=build/sanitize/python
BINDING_TESTS := $(patsubst %,tests/python/test_%.py,safety inputs model descriptions online spiking)

# The library, the command and the binding run under ASan and UBSan; all Python and the manual on the
# optimised build.
test: develop test-aarch64
	cmake --preset sanitize --log-level=WARNING -DPython_EXECUTABLE=$(VENV)/bin/python
	cmake --build build/sanitize
	OMP_WAIT_POLICY=passive ctest --test-dir build/sanitize -j $$(nproc) --output-on-failure
	MERE_COMMAND=build/sanitize/mere $(VENV)/bin/pytest -q tests/cli
	$(SANITIZED_PYTHON) $(VENV)/bin/pytest -q --capture=sys $(BINDING_TESTS)
	MERE_COMMAND=build/release/mere PYTHONPATH=build/release/python $(VENV)/bin/pytest -q --ignore tests/cli

test-aarch64:
	@scripts/install-packages test
	cmake -S tests/kernels/aarch64 -B build/aarch64 -G Ninja --log-level=WARNING
	cmake --build build/aarch64
	ctest --test-dir build/aarch64 -j $$(nproc) --output-on-failure

lint: develop
	@scripts/install-packages lint
	scripts/lint

site: develop
	PYTHONPATH=build/release/python $(VENV)/bin/mkdocs build --quiet

# BENCH may name sections and give options: see bench/run.py --help.
bench: develop
	@$(VENV)/bin/pip install --quiet -r bench/requirements.txt
	@PYTHONPATH=build/release/python $(VENV)/bin/python bench/run.py $(BENCH)

fuzz:
	@scripts/install-packages test
	scripts/fuzz

format: develop
	git ls-files '*.c' '*.h' | xargs clang-format -i
	$(VENV)/bin/ruff format

develop:
	@scripts/install-packages test
	@$(MAKE) --no-print-directory $(VENV)/installed
	cmake --preset release --log-level=WARNING -DPython_EXECUTABLE=$(VENV)/bin/python
	cmake --build build/release

$(VENV)/installed: requirements-dev.txt
	@echo "Installing the Python tools into build/venv"
	@$(PYTHON) -m venv $(VENV)
	@$(VENV)/bin/pip install --quiet -r requirements-dev.txt
	@touch $@

clean:
	rm -rf build
