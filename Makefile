# Every target sets up what it needs. `make` alone lists them.
PYTHON ?= python3
VENV := .venv
CLUSTER := $(CURDIR)/.cluster
BUILD := build/editable
MARKS := not slow and not cluster and not fusion
export PATH := $(CURDIR)/$(VENV)/bin:$(PATH)
export PIP_DISABLE_PIP_VERSION_CHECK := 1

.PHONY: help build demo test lint format cluster test-cluster test-fusion test-sanitized test-avx2 release-check clean
.NOTPARALLEL:

help:
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "make %-14s %s\n", $$1, $$2 }' Makefile

build: $(BUILD)/alfven.installed ## Install in .venv, or compile the C++ that changed
	@$(VENV)/bin/cmake --build $(BUILD)
	@$(VENV)/bin/cmake --install $(BUILD) > /dev/null \
	  --prefix "$$($(VENV)/bin/python -c 'import sysconfig; print(sysconfig.get_path("platlib"))')"

demo: build ## Simulate Cyclone turbulence into runs/demo
	$(VENV)/bin/alfven run cyclone-turbulence -o runs/demo --force

# Tests share the cores, so ranks that wait must yield theirs, and BLAS must start no threads.
test: export MPIR_CVAR_ENABLE_HEAVY_YIELD := 1
test: export OPENBLAS_NUM_THREADS := 1
test: $(BUILD)/test.installed build ## Run the everyday tests
	@$(VENV)/bin/python -m compileall -q src # once, for the hundreds of processes that tests start
	$(WITH) $(VENV)/bin/pytest -m "$(MARKS)" -n auto --maxprocesses 8 \
	  --dist worksteal $(TESTS)

# The extra holds NumPy and xarray back, so it lies in a folder of its own, in front of .venv.
FUSION := PYTHONPATH=$(CURDIR)/build/fusion
test-fusion: build/fusion/installed ## Run the tests that need the extra fusion
	$(MAKE) test WITH='$(FUSION)' MARKS='fusion and not slow'

# Python is not instrumented, so the sanitizer must be loaded first, and its leaks are no news.
# pytest must not capture the reports of a process that aborts.
SANITIZED = LD_PRELOAD="$$($(CXX) -print-file-name=libasan.so) $$($(CXX) -print-file-name=libstdc++.so)" \
  ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1 UBSAN_OPTIONS=print_stacktrace=1
test-sanitized: ## Run the C++ under the address and undefined-behaviour sanitizers
	ALFVEN_SANITIZE=ON $(MAKE) test VENV=build/sanitized-venv BUILD=build/sanitized \
	  WITH='$$(SANITIZED)' TESTS='--capture=sys $(or $(TESTS),@tests/sanitized.txt)'

test-avx2: ## Run the everyday tests on a build for AVX2
	ALFVEN_ARCH=x86-64-v3 $(MAKE) test VENV=build/avx2-venv BUILD=build/avx2

CPP_FILES = $(shell find cpp cmake tests benchmarks -name '*.[ch]pp' -o -name '*.c')

lint: $(BUILD)/lint.installed build ## Check format, types, imports and C++
	$(VENV)/bin/ruff check
	$(VENV)/bin/ruff format --check
	@$(VENV)/bin/clang-format --dry-run --Werror $(CPP_FILES)
	$(VENV)/bin/mypy
	$(VENV)/bin/lint-imports
	scripts/clang_tidy.sh $(BUILD)

format: $(BUILD)/lint.installed ## Format the Python and the C++
	$(VENV)/bin/ruff check --select I --fix
	$(VENV)/bin/ruff format
	@$(VENV)/bin/clang-format -i $(CPP_FILES)

cluster: .cluster/created ## Install in .cluster, with parallel files and the solver libraries
	PATH="$(CLUSTER)/bin:$$PATH" ALFVEN_MPI=system MPI_HOME="$(CLUSTER)" CXX="$(CLUSTER)/bin/c++" \
	  .cluster/bin/python scripts/install_editable.py build/cluster test

test-cluster: cluster ## Run the tests that need that environment
	PATH="$(CLUSTER)/bin:$$PATH" .cluster/bin/python -m pytest -m cluster

release-check: $(BUILD)/test.installed build/fusion/installed build test-avx2 ## Every install, all of verify, the slow tests
	scripts/check_installs.sh
	$(VENV)/bin/alfven verify
	$(VENV)/bin/pytest -m "slow and not cluster and not fusion"
	$(FUSION) $(VENV)/bin/pytest -m "slow and fusion"

clean: ## Remove the environments and the builds
	rm -rf .venv .cluster build

$(VENV)/bin/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
	  { echo "alfven needs Python 3.11 or later. Name one with: make PYTHON=python3.11"; exit 1; }
	$(PYTHON) -m venv $(VENV)

$(BUILD)/%.installed: pyproject.toml $(VENV)/bin/pip
	@$(VENV)/bin/python scripts/install_editable.py $(BUILD) $(filter-out alfven,$*)
	@touch $@ $(BUILD)/alfven.installed

build/fusion/installed: pyproject.toml $(VENV)/bin/pip
	@rm -rf $(@D)
	$(VENV)/bin/pip install --quiet --use-pep517 --no-warn-conflicts --target $(@D) $$($(VENV)/bin/python -c \
	  'import tomllib; print(*tomllib.load(open("$<", "rb"))["project"]["optional-dependencies"]["fusion"])')
	@touch $@

.cluster/created: environment.yml scripts/create_cluster_environment.sh
	scripts/create_cluster_environment.sh .cluster
	@touch $@
