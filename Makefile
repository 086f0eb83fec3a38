# Go fetches this toolchain itself. It is set here, over the environment's
# choice, because GOTOOLCHAIN=local would hold an older Go to its own version.
override GOTOOLCHAIN := go1.27.3
export GOTOOLCHAIN

# More flags for go test, as in: make test TESTFLAGS='-race -run Payout'
TESTFLAGS ?=

.PHONY: build demo run setup test interop lint bin/demo

# Both programs, in ./bin.
build:
	go build -o bin/ ./cmd/...

# The whole loop, narrated. The demo is run directly, so that signals reach it.
demo: build bin/demo
	@exec bin/demo -bin "$(CURDIR)/bin"

# The same, leaving the sandbox and the application running.
run: build bin/demo
	@exec bin/demo -bin "$(CURDIR)/bin" -keep

bin/demo:
	go build -o $@ ./internal/demo

# Installs whatever the tests lack into the user's cache folder.
setup:
	go run ./internal/setup

test: setup
	go test -timeout 20m $(TESTFLAGS) ./...

# The checks that use other people's tools.
interop: setup
	go test -tags interop -count 1 $(TESTFLAGS) ./interop/...

lint:
	go run ./internal/lint
