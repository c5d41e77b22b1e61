GOLANGCI_LINT_VERSION := v2.15.0
GOLANGCI_LINT ?= bin/golangci-lint-$(GOLANGCI_LINT_VERSION)
NODE_MIN := 20
LEFTHOOK := go tool -modfile=.ci/tools/go.mod lefthook

export CGO_ENABLED := 0

.PHONY: build test test-providers lint bench bench-peers demo hooks clean

build:
	go build -trimpath -o bin/git-sdj ./cmd/git-sdj

test:
	go test ./...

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
	npm install --prefix bin/peers --no-package-lock cc-safety-net@2.4.5

demo: build
	PATH="$(CURDIR)/bin:$$PATH" sh cmd/demo/demo.sh

hooks:
	$(LEFTHOOK) install

clean:
	rm -rf bin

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
