VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)

export CGO_ENABLED := 0
export PATH := $(PATH):$(CURDIR)/.tools/bin

.PHONY: build test race lint bench dist

build:
	go build -trimpath -ldflags "-X github.com/kernsweep/kernsweep/internal/build.release=$(VERSION)" ./cmd/kernsweep

# A fixed seed makes the property tests repeatable; RAPID_SEED=0 draws a new one.
test: export RAPID_SEED ?= 1
test:
	.ci/tools redis-server chromium
	go test -timeout 14m ./...

race:
	.ci/tools redis-server
	CGO_ENABLED=1 go test -race ./scheduler/... ./worker/... ./internal/ledger/... ./internal/journal/...

lint:
	.ci/tools golangci-lint
	@unformatted=$$(git ls-files -z '*.go' | xargs -0 gofmt -l); test -z "$$unformatted" || { echo "needs gofmt: $$unformatted"; exit 1; }
	env golangci-lint run ./...

bench:
	go run ./bench peers

dist:
	.ci/dist $(VERSION)
