package layout

import "slices"

// A rule forbids the packages in from to depend on those in never, directly or
// through others. Our packages are written "./name", and "/..." includes those
// below. Test files are exempt.
type rule struct {
	why         string
	from, never []string
}

var (
	cgo      = []string{"C"}
	database = []string{"github.com/jackc/pgx/...", "github.com/riverqueue/..."}
	browser  = []string{"github.com/go-rod/..."}
	market   = []string{"./marketplace", "./internal/market/...", "./web/...", "./verify/jobs/...", "./migrations"}
	agent    = []string{"./internal/agent/..."}
	money    = []string{"./ledger", "./x402/...", "./attribution/...", "./pricing/..."}
	skills   = []string{"./skill/...", "./learn/...", "./replay/...", "./verify/..."}
	public   = slices.Concat(skills, money, agent, []string{"./ledger/...", "./marketplace/...", "./web/...", "./migrations"})
)

// consoleTests is test support, which lives under web only to import the console's own packages.
const consoleTests = "./web/internal/webtest"

var rules = []rule{
	{"the agent's program needs no C compiler and no database", []string{"./cmd/wayfare"}, slices.Concat(cgo, database, market)},
	{"the market drives no browser", slices.Concat([]string{"./cmd/wayfared"}, market), slices.Concat(browser, agent)},
	{
		"the format depends on none of its users",
		[]string{"./skill/..."},
		slices.Concat([]string{"./learn/...", "./replay/...", "./verify/..."}, money, market, agent, database, browser),
	},
	{
		"learning takes recordings, however they were made",
		[]string{"./learn", "./learn/har"},
		slices.Concat([]string{"./learn/capture", "./verify/..."}, money, market, agent, database, browser),
	},
	{
		"replay is given its renderer and its payer",
		[]string{"./replay/..."},
		slices.Concat([]string{"./learn/...", "./verify/..."}, money, market, agent, database, browser),
	},
	{"both programs verify", []string{"./verify"}, slices.Concat(market, agent, database, browser)},
	{"the book knows nothing of skills or the chain", []string{"./ledger/..."}, slices.Concat([]string{"./x402/...", "./attribution/...", "./pricing/..."}, skills, market, agent)},
	{
		"amounts, prices and splits are pure",
		[]string{"./ledger/usdc", "./pricing/...", "./attribution/..."},
		slices.Concat([]string{"./ledger", "./x402/..."}, cgo, database, browser, market, agent),
	},
	{"the gate's store lives in checkout", []string{"./x402/..."}, slices.Concat(skills, database, market, agent)},
	{"the API's client is for any program", []string{"./marketplace/api"}, slices.Concat(cgo, database, browser, market, agent)},
	{"use cases know nothing of what serves them", []string{"./internal/market/..."}, []string{"./marketplace", "./web/..."}},
	{
		"data runs from the catalogue to search, checkout and payout",
		[]string{"./internal/market/catalog"},
		[]string{"./internal/market/search", "./internal/market/checkout", "./internal/market/payout"},
	},
	{"data runs from search to checkout and payout", []string{"./internal/market/search"}, []string{"./internal/market/checkout", "./internal/market/payout"}},
	{"nothing that sells depends on what checks", []string{"./internal/market/catalog", "./internal/market/search", "./internal/market/checkout"}, []string{"./internal/market/trust"}},
	{"data runs from checkout to payout", []string{"./internal/market/checkout"}, []string{"./internal/market/payout"}},
	{"libraries work without the sandbox", slices.Concat(public, market), []string{"./internal/sandbox/..."}},
	{
		"test support and the demo are never shipped",
		slices.Concat(public, []string{"./cmd/..."}),
		[]string{consoleTests, "./internal/testenv/...", "./internal/released", "./internal/demo/...", "./loadtest/..."},
	},
}

// pure packages import nothing that does I/O themselves.
var (
	pure        = []string{"./learn", "./ledger/usdc", "./pricing/...", "./attribution/..."}
	inputOutput = []string{"os/...", "io/ioutil", "syscall", "database/sql"}
)
