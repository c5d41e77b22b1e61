# Install with `make hooks`.
lefthook: go tool -modfile=.ci/tools/go.mod lefthook

pre-commit:
  parallel: true
  jobs:
    # From source, so that a fresh clone needs no git-sdj on PATH.
    - name: sdj
      run: go run -buildvcs=false ./cmd/git-sdj check --staged
    - name: format
      glob: "*.go"
      run: gofmt -d {staged_files}
    - name: vet
      glob: "*.go"
      run: unset $(git rev-parse --local-env-vars); go vet ./...

pre-push:
  jobs:
    # Git hands hooks GIT_DIR, which would point every git below at this repository.
    - name: lint and test
      run: unset $(git rev-parse --local-env-vars); make lint test
