# Needs Go 1.26, a C compiler, and pip or npm (through which ONNX Runtime comes).

BIN := bin/ragrev-lsp
DEMO_FILE ?= examples/OrderService.java

# For example: make test PACKAGES=./lsp TESTFLAGS='-run Lens'
PACKAGES ?= ./...
TESTFLAGS ?= -race

# The race detector adds minutes to the tests of these, whose goroutines, if any, other packages' tests start too.
# They run under it only when PACKAGES names them.
UNRACED := ./internal/testenv/faults ./internal/model ./internal/history/github

# mypy checks the Python that is shipped; Ruff checks all of it.
PYTHON_SOURCE = $(shell find . \( -name '.?*' -o -name node_modules -o -name testdata -o -name tests \) -prune -o -name '*.py' -print)

VSCODE := editors/vscode
NODE_MODULES := $(VSCODE)/node_modules/.package-lock.json

# The program with ONNX Runtime and the licences, and what an archive or an install has besides.
BUNDLE := bin/bundle
EXTRAS := README.md docs examples editors/nvim

PREFIX ?= /usr/local
# Not every shell expands the ~ of PREFIX=~/.local.
ROOT = $(DESTDIR)$(patsubst ~/%,$(HOME)/%,$(PREFIX))

WINDOWS_CC ?= x86_64-w64-mingw32-gcc
UNOPTIMISED := -gcflags="all=-N -l -dwarf=false"

# The tests of faults run on Linux alone.
STRACE := $(if $(filter Linux,$(shell uname)),strace)

export CGO_ENABLED := 1

.PHONY: build bundle dist install uninstall cross vscode test test-go test-old-neovim test-vscode test-dist test-cuda test-setup record-release soak fuzz scale scale-project bench quality lint demo reproduce clean

build:
	go build -o $(BIN) ./cmd/ragrev-lsp

bundle:
	go build -ldflags=-s -o $(BUNDLE)/ ./cmd/ragrev-lsp
	go run ./scripts/dist bundle $(BUNDLE)

# Builds an archive for this platform, and its checksum, in dist/. Needs pip.
dist: bundle
	go run ./scripts/dist archive dist $(BUNDLE) $(EXTRAS)

# The program is linked into bin, since it looks for the library beside its real self.
# Nothing goes into share/ragrev-lsp: under ~/.local, that is where a user's memory is.
install: bundle
	install -d "$(ROOT)/bin" "$(ROOT)/lib/ragrev-lsp"
	install -m 644 $(BUNDLE)/* "$(ROOT)/lib/ragrev-lsp"
	chmod 755 "$(ROOT)/lib/ragrev-lsp/ragrev-lsp"
	ln -sf ../lib/ragrev-lsp/ragrev-lsp "$(ROOT)/bin/ragrev-lsp"
	tar -cf - $(EXTRAS) | tar -xof - -C "$(ROOT)/lib/ragrev-lsp"
	chmod -R go=rX "$(ROOT)/lib/ragrev-lsp"

uninstall:
	rm -rf "$(ROOT)/bin/ragrev-lsp" "$(ROOT)/lib/ragrev-lsp"

# Checks that the program links for Windows. It is not optimised, to save time, so it is not kept.
cross:
	GOOS=windows GOARCH=amd64 CC=$(WINDOWS_CC) CGO_CFLAGS=-O0 scripts/with-tools $(WINDOWS_CC) -- \
		sh -c 'go build $(UNOPTIMISED) -ldflags=-s -o /dev/null ./cmd/ragrev-lsp && go vet $(UNOPTIMISED) -tags smoke ./...'

# Builds dist/ragrev.vsix for this platform. Needs Node.js 20.19 or later.
vscode: $(NODE_MODULES) bundle
	rm -rf $(VSCODE)/server && cp -R $(BUNDLE) $(VSCODE)/server
	cd $(VSCODE) && npm run --silent build && npm run --silent package

$(NODE_MODULES): $(VSCODE)/package-lock.json
	cd $(VSCODE) && npm ci --no-audit --no-fund --loglevel=error

# Naming PACKAGES leaves out the older Neovim and the browser.
test: test-go $(if $(filter ./...,$(PACKAGES)),test-old-neovim test-vscode)

# Vetting is left to lint: here it would analyse every dependency a second time.
# Ollama has a folder of its own, since beside llama.cpp it loads that one's libraries and crashes.
GO_TEST := scripts/with-tools nvim pre-commit actionlint reviewdog javac llama-server $(STRACE) -- \
	env RAGREV_TOOLS=.tools-ollama scripts/with-tools ollama -- go test -vet=off -timeout 35m
test-go: test-setup
ifeq ($(PACKAGES),./...)
	$(GO_TEST) $(TESTFLAGS) $$(go list ./... | grep -vxF "$$(go list $(UNRACED))")
	$(GO_TEST) $(filter-out -race,$(TESTFLAGS)) $(UNRACED)
else
	$(GO_TEST) $(TESTFLAGS) $(PACKAGES)
endif

test-old-neovim: test-setup
	RAGREV_TOOLS=.tools-old scripts/with-tools nvim-0.11 -- sh -c 'RAGREV_TEST_NVIM=$$(command -v nvim) go test -vet=off $(TESTFLAGS) -run ^TestNeovim ./lsp'

# SCREENSHOTS=docs/images also takes the pictures for the README and the manual.
test-vscode: test-setup vscode
	SCREENSHOTS=$(abspath $(SCREENSHOTS)) scripts/with-chromium scripts/with-tools code-server -- npm test --prefix $(VSCODE)

# Does the main job from the archive, the extension, and an install from a clone of the last commit.
test-dist: dist vscode
	scratch=$$(mktemp -d) && trap 'rm -rf "$$scratch"' EXIT && \
	git clone --quiet "file://$(CURDIR)" "$$scratch/clone" && \
	$(MAKE) -C "$$scratch/clone" install DESTDIR="$$scratch/a stage" PREFIX=/opt/ragrev && \
	rm -rf "$$scratch/clone" && \
	go test -count=1 -v -tags smoke ./scripts/smoke -args "$(CURDIR)/dist/SHA256SUMS" "$(CURDIR)/dist/ragrev.vsix" "$$scratch/a stage/opt/ragrev/bin/ragrev-lsp"

# Needs an NVIDIA GPU, CUDA 13 and cuDNN 9. RAGREV_TEST_CUDA_RUNTIME names another GPU library, and
# RAGREV_TEST_MODELS other models. With both, a binary from `go test -c` needs neither Go nor a network.
test-cuda:
	go test -tags cuda -count=1 -timeout 20m -v -run '^TestCUDA$$' ./internal/model/infer

# Tests install the runtime, models and PyTorch on first use. Doing it beforehand
# shows the progress, and keeps a slow network out of the tests' time limit.
test-setup:
	go test -count=1 -timeout 0 -v -run '^TestCacheIsComplete$$' ./internal/testenv

# Run at a release: later commits must keep the Go API, commands, flags, settings and fixtures of this one.
record-release:
	go test -count=1 -run '^TestReleased' ./internal/testenv/compat ./cmd/ragrev-lsp ./lsp -record

# The tests of faults at their full counts. Needs Linux with user namespaces.
soak:
	RAGREV_TEST_SOAK=1 scripts/with-tools strace -- go test -count=1 -timeout 0 -v ./internal/testenv/faults
	RAGREV_TEST_SOAK=1 go test -count=1 -timeout 0 -v -race -run '^(TestEndlessEditing|TestTheEditorShowsWhatReviewSays)$$' ./lsp

FUZZTIME ?= 1m
fuzz:
	scripts/fuzz $(FUZZTIME) $(PACKAGES)

# The table under Scale in docs/measurements.md. Needs Linux, and 6 GB in the temporary folder.
JDK_SOURCE ?= $(JAVA_HOME)/lib/src.zip
THREADS ?= 150000 1500000
DIM ?= 32
scale:
	go run ./scripts/bench/scale -dim $(DIM) '$(JDK_SOURCE)' $(THREADS)

# The table under The project index in docs/measurements.md. Needs Linux, and 1 GB in the temporary folder.
scale-project:
	go run ./scripts/bench/project '$(JDK_SOURCE)'

lint: $(NODE_MODULES)
	scripts/with-tools golangci-lint ruff mypy actionlint -- actionlint
	scripts/with-tools golangci-lint -- golangci-lint run
	cd $(VSCODE) && npm run --silent lint
	scripts/with-tools ruff -- ruff check
	scripts/with-tools ruff -- ruff format --check
	$(if $(PYTHON_SOURCE),scripts/with-tools mypy -- mypy $(PYTHON_SOURCE))

# Times this project beside its peers. For example: make bench BENCH=draft BENCHFLAGS='--threads 1'
# Needs a conda client, a C++ compiler, Maven, JAVA_HOME set to a JDK with lib/src.zip, and MIRROR to a mirror with Gerrit's review notes.
bench: build .bench/env/environment.yml
	JDK_SOURCE='$(JDK_SOURCE)' PATH="$(CURDIR)/.bench/env/bin:$$PATH" .bench/env/bin/python scripts/bench/table.py $(BENCH) $(BENCHFLAGS)

.bench/env/environment.yml: scripts/bench/environment.yml
	@conda=$$(command -v micromamba || command -v mamba || command -v conda) || { echo 'make bench needs micromamba, mamba or conda' >&2; exit 1; }; \
	rm -rf $(@D) && "$$conda" env create --yes --quiet --prefix "$(CURDIR)/$(@D)" --file $<
	cp $< $@

# Shows a command as a user would type it. Exit code 1 only means findings.
show = printf '\n$$ %s\n' '$(1)'; $(1) || [ $$? -eq 1 ]

demo: build
	@$(call show,$(BIN) review $(DEMO_FILE))
	@$(call show,$(BIN) review examples/Parcel.java --draft)
	@printf '\nThe small model that `%s setup` installs finds only slips like those in Parcel.java.\n' '$(BIN)'
	@printf 'For a real review, use a larger one (see docs/models.md):\n\n  %s setup --endpoint http://localhost:11434 --model qwen3:14b\n' '$(BIN)'
	@printf '\nTo see the findings in an editor:\n\n  nvim -u examples/init.lua %s\n' '$(DEMO_FILE)'

# Scores each team with a ranker fitted on the others: make quality MIRRORS='jgit=jgit.git onap=cps.git onap=so.git'.
# QUALITYFLAGS='-write internal/lesson/rank/weights.json' also fits the ranker that ships. See docs/measurements.md.
quality: build
	go run ./scripts/quality -binary $(BIN) $(QUALITYFLAGS) $(MIRRORS)

# The paper's experiment, which needs a GPU: make reproduce DATA=FOLDER. See docs/training.md.
reproduce: build
	RAGREV=$(BIN) scripts/reproduce

clean:
	rm -rf bin dist $(VSCODE)/out $(VSCODE)/server
