GOLANGCI_LINT_VERSION := v2.15.0
GOLANGCI_LINT ?= bin/golangci-lint-$(GOLANGCI_LINT_VERSION)
NFPM_VERSION := v2.43.1
NFPM ?= bin/nfpm-$(NFPM_VERSION)
NEW_GIT_VERSION := 2.56.0
NODE_MIN := 20
LEFTHOOK := go tool -modfile=.ci/tools/go.mod lefthook

export CGO_ENABLED := 0

PREFIX ?= /usr/local
# Not every shell expands the ~ in PREFIX=~/.local.
ROOT = $(DESTDIR)$(patsubst ~/%,$(HOME)/%,$(PREFIX))
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
# The nearest tag, or else the commit's date and hash.
VERSION := $(shell test -e .git && { git describe --tags --match 'v[0-9]*' --dirty 2>/dev/null || \
	echo "v0.0.0-$$(git log -1 --no-show-signature --format=%cd --date=format:%Y%m%d)-g$$(git describe --always --dirty --exclude '*')"; })
GO_BUILD = go build -trimpath $(if $(VERSION),-ldflags '-X sdj/cmd/internal/cli.version=$(VERSION)')
COMPLETIONS := cmd/internal/cli/completions
SHARED := man/man1/git-sdj.1 bash-completion/completions/git-sdj fish/vendor_conf.d/git-sdj.fish \
	zsh/site-functions/_git-sdj zsh/site-functions/_git_sdj

.PHONY: build docs install install-share uninstall dist test test-new-git torture test-providers lint bench bench-peers demo hooks clean

build:
	$(GO_BUILD) -o bin/git-sdj ./cmd/git-sdj

# Only when out of date, so that `make && sudo make install` needs no Go as root.
bin/git-sdj: go.mod $(shell find cmd events gitcore hooks protect worktree -type f -not -path '*/testdata/*')
	$(GO_BUILD) -o $@ ./cmd/git-sdj
	touch $@

docs: build
	bin/git-sdj help --manual markdown > docs/commands.md
	for file in docs/schemas/*.json; do bin/git-sdj schema $$(basename $$file .json) > $$file || exit; done

install: install-share
	mkdir -p "$(ROOT)/bin"
	install -m 755 bin/git-sdj "$(ROOT)/bin/git-sdj"

install-share: bin/git-sdj
	umask 022 && mkdir -p $(foreach file,$(sort $(dir $(SHARED))),"$(ROOT)/share/$(file)")
	umask 022 && bin/git-sdj help --manual man > "$(ROOT)/share/man/man1/git-sdj.1"
	install -m 644 $(COMPLETIONS)/git-sdj.bash "$(ROOT)/share/bash-completion/completions/git-sdj"
	install -m 644 $(COMPLETIONS)/git-sdj.fish "$(ROOT)/share/fish/vendor_conf.d"
	install -m 644 $(COMPLETIONS)/_git-sdj $(COMPLETIONS)/_git_sdj "$(ROOT)/share/zsh/site-functions"

uninstall:
	rm -f "$(ROOT)/bin/git-sdj" $(foreach file,$(SHARED),"$(ROOT)/share/$(file)")

dist: build $(NFPM)
	rm -rf dist bin/stage
	$(MAKE) install-share DESTDIR= PREFIX=bin/stage
	NFPM="$(NFPM)" .ci/dist $(PLATFORMS)

test:
	go test ./...

# The directory of a Git with reftable and hooks in its settings.
NEW_GIT ?= bin/git-$(NEW_GIT_VERSION)/bin
test-new-git: $(NEW_GIT)
	PATH="$(abspath $(NEW_GIT)):$$PATH" SDJ_TEST_REF_FORMAT=reftable SDJ_TEST_HASH=sha256 go test -count=1 ./cmd/git-sdj -run TestScript/^repo_

ROUNDS ?= 1
KILLS ?= 1000
SEED ?= 0
torture:
	go test -count=1 -v -timeout 0 -run TestTorture ./cmd/torture -rounds $(ROUNDS) -kills $(KILLS) -seed $(SEED)

# For example: make test-providers PROVIDERS='-run /codex'
test-providers: build bin/clis/installed
	go build -modfile=.ci/tools/go.mod -o bin/lefthook github.com/evilmartians/lefthook/v2
	go test -tags providers -count=1 -v -timeout 20m -exec "'$(CURDIR)/cmd/providertest/offline.sh'" ./cmd/providertest $(PROVIDERS)

lint: $(GOLANGCI_LINT)
	$(GOLANGCI_LINT) run

# For example: make bench BENCH='-rows add,claim -tasks 1000'
bench: build
	go run ./cmd/bench $(BENCH)

# The peers are optional, and are not part of CI.
bench-peers:
	npm install --prefix bin/peers --no-package-lock cc-safety-net@2.4.5 backlog.md@1.52.0

demo: build
	PATH="$(CURDIR)/bin:$$PATH" sh cmd/demo/demo.sh

hooks:
	$(LEFTHOOK) install

clean:
	rm -rf bin dist

bin/git-$(NEW_GIT_VERSION)/bin:
	micromamba create -q -y -p "$(CURDIR)/$(@D)" -c conda-forge git=$(NEW_GIT_VERSION)

bin/nfpm-$(NFPM_VERSION):
	GOBIN="$(CURDIR)/bin" go install github.com/goreleaser/nfpm/v2/cmd/nfpm@$(NFPM_VERSION)
	mv bin/nfpm $@

bin/golangci-lint-$(GOLANGCI_LINT_VERSION):
	GOBIN="$(CURDIR)/bin" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)
	mv bin/golangci-lint $@

bin/clis/installed: cmd/providertest/package.json
	@node -e 'process.exit(parseInt(process.versions.node) < $(NODE_MIN) ? 1 : 0)' 2>/dev/null || \
		{ echo "The agent CLIs need Node $(NODE_MIN) or newer on PATH; found: $$(node -v 2>/dev/null || echo none)" >&2; exit 1; }
	mkdir -p $(@D)
	cp $< $(@D)
	cd $(@D) && npm install --no-package-lock --no-audit --no-fund
	touch $@
