PYTHON ?= python3
DATA ?= ../shared/data
BIN := .venv/bin
PIP := $(BIN)/pip install --quiet --disable-pip-version-check
PROTOC := $(BIN)/python -m grpc_tools.protoc -Iproto proto/facevalue/v1/facevalue.proto
export PATH := $(CURDIR)/$(BIN):$(CURDIR)/.tools/bin:$(PATH)
# The tests start hundreds of processes, and each would compile the project again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test models proto train evaluate bench parity pins

run: .venv/.serving
	$(BIN)/facevalue serve

models: .venv/.serving
	$(BIN)/facevalue export

# The workers fill the cores, so NumPy's and torch's own threads would only spin.
test: .venv/.development
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/facevalue export
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 3 --dist loadfile

proto: .venv/.development
	$(PROTOC) --python_out=service --pyi_out=service --grpc_python_out=service

train: .venv/.development
	$(BIN)/facevalue-train rebuild --data $(DATA)

evaluate: .venv/.development
	$(BIN)/facevalue-train evaluate --data $(DATA)

bench: .venv/.development build/peers/.installed
	$(BIN)/python -m benchmarks --data $(DATA) $(PARTS)

parity: .venv/.development build/peers/.installed
	$(BIN)/python -m benchmarks --data $(DATA) parity

# After upgrading packages in .venv, and once the tests pass.
pins:
	$(BIN)/pip freeze --exclude-editable | sed 's/+cpu$$//; /^yuface/s/$$/; sys_platform == "linux"/' > requirements-dev.txt

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.serving: pyproject.toml | $(BIN)/pip
	$(PIP) --constraint requirements-dev.txt --editable .
	touch $@

# Most modules of torch and the rest are never imported, so they are not compiled ahead.
.venv/.development: pyproject.toml requirements-dev.txt | $(BIN)/pip
	$(PIP) --no-compile --requirement requirements-dev.txt --editable .
	touch $@ .venv/.serving

# MediaPipe's pins clash with ours, so what we are compared with has environments of its own.
build/peers/.installed: benchmarks/peers/stock.txt benchmarks/peers/frameworks.txt
	$(PYTHON) -m venv build/peers/stock
	build/peers/stock/bin/pip install --quiet --requirement benchmarks/peers/stock.txt
	$(PYTHON) -m venv build/peers/frameworks
	build/peers/frameworks/bin/pip install --quiet --requirement benchmarks/peers/frameworks.txt --editable .
	touch $@
