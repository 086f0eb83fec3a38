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
	market   = []string{"./marketplace", "./marketplace/catalog", "./marketplace/checkout", "./web/...", "./migrations"}
	agent    = []string{"./agent/..."}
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
	{"use cases know nothing of what serves them", []string{"./marketplace/catalog", "./marketplace/checkout"}, []string{"./marketplace", "./web/..."}},
	{
		"data runs from the catalogue to search, checkout and payout",
		[]string{"./marketplace/catalog"},
		[]string{"./marketplace/search", "./marketplace/checkout", "./marketplace/payout"},
	},
	{"data runs from search to checkout and payout", []string{"./marketplace/search"}, []string{"./marketplace/checkout", "./marketplace/payout"}},
	{"nothing that sells depends on what checks", []string{"./marketplace/catalog", "./marketplace/search", "./marketplace/checkout"}, []string{"./marketplace/trust"}},
	{"data runs from checkout to payout", []string{"./marketplace/checkout"}, []string{"./marketplace/payout"}},
	{"libraries work without the sandbox", slices.Concat(public, market), []string{"./sandbox/..."}},
	{
		"test support and the demo are never shipped",
		slices.Concat(public, []string{"./cmd/..."}),
		[]string{consoleTests, "./internal/testenv/...", "./dev/released", "./dev/demo/...", "./loadtest/..."},
	},
}

// pure packages import nothing that does I/O themselves.
var (
	pure        = []string{"./learn", "./ledger/usdc", "./pricing/...", "./attribution/..."}
	inputOutput = []string{"os/...", "io/ioutil", "syscall", "database/sql"}
)
