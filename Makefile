VENV := .venv
BIN := $(VENV)/bin
export PATH := $(CURDIR)/$(BIN):$(PATH)

.PHONY: build
build:
	@$(BIN)/cmake --build build/editable
	@$(BIN)/cmake --install build/editable > /dev/null \
	  --prefix "$$($(BIN)/python -c 'import sysconfig; print(sysconfig.get_path("platlib"))')"
