# Every target sets up what it needs. `make` alone lists them.
PYTHON ?= python3
VENV := $(CURDIR)/.venv
CLUSTER := $(CURDIR)/.cluster
BUILD := build/editable
export PATH := $(VENV)/bin:$(PATH)
export PIP_DISABLE_PIP_VERSION_CHECK := 1

.PHONY: help build demo test lint format cluster test-cluster release-check clean
.NOTPARALLEL:

help:
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "make %-14s %s\n", $$1, $$2 }' Makefile

build: $(BUILD)/alfven.installed ## Install in .venv, or compile the C++ that changed
	@.venv/bin/cmake --build $(BUILD)
	@.venv/bin/cmake --install $(BUILD) > /dev/null \
	  --prefix "$$(.venv/bin/python -c 'import sysconfig; print(sysconfig.get_path("platlib"))')"

demo: build ## Simulate Cyclone turbulence into runs/demo
	.venv/bin/alfven run cyclone-turbulence -o runs/demo --force

# Tests share the cores, so ranks that wait must yield theirs, and BLAS must start no threads.
test: export MPIR_CVAR_ENABLE_HEAVY_YIELD := 1
test: export OPENBLAS_NUM_THREADS := 1
test: $(BUILD)/test.installed build ## Run the everyday tests
	@.venv/bin/python -m compileall -q src # once, for the hundreds of processes that tests start
	.venv/bin/pytest -m "not slow and not cluster" -n auto --maxprocesses 8 --dist worksteal

CPP_FILES = $(shell find cpp cmake tests benchmarks -name '*.[ch]pp' -o -name '*.c')

lint: $(BUILD)/lint.installed build ## Check format, types, imports and C++
	.venv/bin/ruff check
	.venv/bin/ruff format --check
	@.venv/bin/clang-format --dry-run --Werror $(CPP_FILES)
	.venv/bin/mypy
	.venv/bin/lint-imports
	scripts/clang_tidy.sh $(BUILD)

format: $(BUILD)/lint.installed ## Format the Python and the C++
	.venv/bin/ruff check --select I --fix
	.venv/bin/ruff format
	@.venv/bin/clang-format -i $(CPP_FILES)

cluster: .cluster/created ## Install in .cluster, with parallel files and the solver libraries
	PATH="$(CLUSTER)/bin:$$PATH" ALFVEN_MPI=system MPI_HOME="$(CLUSTER)" CXX="$(CLUSTER)/bin/c++" \
	  .cluster/bin/python scripts/install_editable.py build/cluster test

test-cluster: cluster ## Run the tests that need that environment
	PATH="$(CLUSTER)/bin:$$PATH" .cluster/bin/python -m pytest -m cluster

release-check: $(BUILD)/test.installed build ## Try every install, all of verify and the slow tests
	scripts/check_installs.sh
	.venv/bin/alfven verify
	.venv/bin/pytest -m "slow and not cluster" || [ $$? = 5 ] # 5: no test is marked slow

clean: ## Remove the environments and the builds
	rm -rf .venv .cluster build

.venv/bin/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
	  { echo "alfven needs Python 3.11 or later. Name one with: make PYTHON=python3.11"; exit 1; }
	$(PYTHON) -m venv .venv

$(BUILD)/%.installed: pyproject.toml .venv/bin/pip
	@.venv/bin/python scripts/install_editable.py $(BUILD) $(filter-out alfven,$*)
	@touch $@ $(BUILD)/alfven.installed

.cluster/created: environment.yml scripts/create_cluster_environment.sh
	scripts/create_cluster_environment.sh .cluster
	@touch $@
