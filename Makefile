# Go fetches this toolchain itself. It is set here, over the environment's
# choice, because GOTOOLCHAIN=local would hold an older Go to its own version.
override GOTOOLCHAIN := go1.27.3
export GOTOOLCHAIN

# More flags for go test, as in: make test TESTFLAGS='-race -run Payout'
TESTFLAGS ?=

.PHONY: build dist demo run setup test test-raced test-others interop lint bin/demo

# Both programs, in ./bin.
build:
	go build -o bin/ ./cmd/...

# Archives in ./dist. wayfared needs cgo, so only this machine's archive has it.
PLATFORMS := linux_amd64 linux_arm64 darwin_amd64 darwin_arm64 windows_amd64 windows_arm64
dist:
	rm -rf dist
	go build -trimpath -buildvcs=auto -o dist/wayfare_$$(go env GOOS)_$$(go env GOARCH)/ ./cmd/wayfared
	for p in $(PLATFORMS); do \
		CGO_ENABLED=0 GOOS=$${p%_*} GOARCH=$${p#*_} go build -trimpath -buildvcs=auto -o dist/wayfare_$$p/ ./cmd/wayfare && \
		cp -R README.md docs dist/wayfare_$$p/ && \
		tar -czf dist/wayfare_$$p.tar.gz -C dist wayfare_$$p && rm -r dist/wayfare_$$p || exit; \
	done
	cd dist && shasum -a 256 *.tar.gz > SHA256SUMS

# The whole loop, narrated. The demo is run directly, so that signals reach it.
demo: build bin/demo
	@exec bin/demo -bin "$(CURDIR)/bin"

# The same, leaving the sandbox and the application running, and stocking the market with the catalogue meanwhile.
run: build bin/demo
	@exec bin/demo -bin "$(CURDIR)/bin" -keep -stock

bin/demo:
	go build -o $@ ./dev/demo

# Installs whatever the tests lack into the user's cache folder.
setup:
	go run ./dev/setup

# The packages that hold locks or money, which are tested under the race detector.
RACED := ./ledger/... ./x402/... ./custody/... ./marketplace/... ./siteproxy ./migrations \
	./agent/home ./agent/vault ./agent/library ./agent/purse ./agent/commission ./agent/bounty ./agent/server/...

# "make lint" runs go vet on everything, so go test need not.
GOTEST := go test -vet=off -timeout 20m

test: test-others test-raced

test-raced: setup
	$(GOTEST) -race $(TESTFLAGS) $(RACED)

test-others: setup
	$(GOTEST) $(TESTFLAGS) $$(go list ./... | grep -vxF "$$(go list $(RACED))")

# The checks that use other people's tools.
interop: setup
	$(GOTEST) -tags interop -count 1 $(TESTFLAGS) ./interop/...

lint:
	go run ./dev/lint
