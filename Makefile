GOLANGCI_LINT_VERSION := v2.15.0
GOLANGCI_LINT ?= bin/golangci-lint-$(GOLANGCI_LINT_VERSION)
LEFTHOOK := go tool -modfile=.ci/tools/go.mod lefthook

export CGO_ENABLED := 0

.PHONY: build test lint bench demo hooks clean

build:
	go build -trimpath -o bin/git-sdj ./cmd/git-sdj

test:
	go test ./...

lint: $(GOLANGCI_LINT)
	$(GOLANGCI_LINT) run

# For example: make bench BENCH='-rows add,claim -tasks 1000'
bench: build
	go run ./cmd/bench $(BENCH)

demo: build
	PATH="$(CURDIR)/bin:$$PATH" sh cmd/demo/demo.sh

hooks:
	$(LEFTHOOK) install

clean:
	rm -rf bin

bin/golangci-lint-$(GOLANGCI_LINT_VERSION):
	GOBIN="$(CURDIR)/bin" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)
	mv bin/golangci-lint $@
