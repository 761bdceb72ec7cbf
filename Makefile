# Needs Go 1.26, a C compiler, and pip or npm (through which ONNX Runtime comes).

BIN := bin/ragrev-lsp
DEMO_FILE ?= examples/OrderService.java
DEMO_LINE ?= 24

# For example: make test PACKAGES=./lsp TESTFLAGS='-run Lens'
PACKAGES ?= ./...
TESTFLAGS ?= -race

# mypy checks the Python that is shipped; Ruff checks all of it.
PYTHON_SOURCE = $(shell find . \( -name '.?*' -o -name node_modules -o -name testdata -o -name tests \) -prune -o -name '*.py' -print)

VSCODE := editors/vscode
NODE_MODULES := $(VSCODE)/node_modules/.package-lock.json

export CGO_ENABLED := 1

.PHONY: build vscode test test-go test-vscode test-setup lint demo reproduce clean

build:
	go build -o $(BIN) ./cmd/ragrev-lsp

# Builds dist/ragrev.vsix for this platform. Needs Node.js 20.19 or later.
vscode: $(NODE_MODULES)
	go build -ldflags=-s -o $(VSCODE)/server/ ./cmd/ragrev-lsp
	go run ./scripts/bundle-runtime $(VSCODE)/server
	cd $(VSCODE) && npm run --silent build && npm run --silent package

$(NODE_MODULES): $(VSCODE)/package-lock.json
	cd $(VSCODE) && npm ci --no-audit --no-fund --loglevel=error

# Naming PACKAGES leaves out the browser.
test: test-go $(if $(filter ./...,$(PACKAGES)),test-vscode)

test-go: test-setup
	scripts/with-tools nvim pre-commit actionlint -- go test -timeout 20m $(TESTFLAGS) $(PACKAGES)

# SCREENSHOTS=docs/images also takes the pictures for the README.
test-vscode: test-setup vscode
	SCREENSHOTS=$(abspath $(SCREENSHOTS)) scripts/with-chromium scripts/with-tools code-server -- npm test --prefix $(VSCODE)

# Tests install the runtime, models and PyTorch on first use. Doing it beforehand
# shows the progress, and keeps a slow network out of the tests' time limit.
test-setup:
	go test -count=1 -timeout 0 -v -run '^TestCacheIsComplete$$' ./internal/testenv

lint: $(NODE_MODULES)
	scripts/with-tools golangci-lint ruff mypy -- true
	scripts/with-tools golangci-lint -- golangci-lint run
	cd $(VSCODE) && npm run --silent lint
	scripts/with-tools ruff -- ruff check
	scripts/with-tools ruff -- ruff format --check
	$(if $(PYTHON_SOURCE),scripts/with-tools mypy -- mypy $(PYTHON_SOURCE))

# Shows a command as a user would type it. Exit code 1 only means findings.
show = printf '\n$$ %s\n' '$(1)'; $(1) || [ $$? -eq 1 ]

demo: build
	@$(call show,$(BIN) review $(DEMO_FILE) --line $(DEMO_LINE))
	@$(call show,$(BIN) setup)
	@$(call show,$(BIN) review $(DEMO_FILE) --line $(DEMO_LINE) --draft)
	@printf '\nTo see the same in an editor:\n\n  nvim -u examples/init.lua %s\n' '$(DEMO_FILE)'

# The paper's experiment, which needs a GPU: make reproduce DATA=FOLDER. See docs/paper.md.
reproduce: build
	RAGREV=$(BIN) scripts/reproduce

clean:
	rm -rf bin dist $(VSCODE)/out $(VSCODE)/server
