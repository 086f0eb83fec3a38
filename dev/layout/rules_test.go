package layout

import "slices"

var (
	cgo      = packages{"C"}
	database = packages{"github.com/jackc/pgx/...", "github.com/riverqueue/..."}
	browser  = packages{"github.com/go-rod/..."}

	agent = packages{"./agent/..."}
	// market leaves out the two packages that agents and site owners use too.
	market = packages{
		"./marketplace/...", "!./marketplace/api", "!./marketplace/probesig",
		"./web/...", "!./web/internal/webtest", "./replica", "./migrations",
	}
	// useCases is the market without its wiring and without what serves HTTP.
	useCases = packages{"./marketplace/...", "!./marketplace", "!./marketplace/server/..."}
	// handlers answer the public: the API's routes and the console's pages.
	handlers = packages{"./marketplace/server/...", "./web/...", "!./web/internal/webtest"}
	money    = packages{"./ledger", "./x402/...", "./attribution", "./pricing"}
	skills   = packages{"./skill/...", "./learn/...", "./replay/...", "./verify/...", "./fit"}

	testSupport = packages{"./dev/...", "./loadtest/...", "./interop", "./web/internal/webtest", "./skill/internal/skilltest"}
)

var rules = slices.Concat([]rule{topDown}, secretRules, programRules, marketRules, skillRules, moneyRules)

var topDown = layers{
	{"./cmd/..."},
	testSupport,
	{"./sandbox/..."},
	agent,
	{"./replica"},
	{"./web/...", "./siteproxy"},
	{"./marketplace/..."},
	{"./verify/..."},
	{"./learn/...", "./replay/...", "./fit"},
	// Attribution is here, and not with the other money packages, because it reads a skill's requests.
	{"./skill/...", "./attribution"},
	{"./custody/..."},
	{"./x402/...", "./ledger/...", "./pricing", "./migrations"},
	{"./internal/..."},
}

// secretRules say who may reach the treasury's signer and the vault.
var secretRules = []rule{
	neverReach{"the signer has no database", packages{"./custody/..."}, database},
	neverReach{
		"the market and the agent can call the signer, but hold none of its keys",
		slices.Concat(market, agent), packages{"./custody/signerd", "./custody/keys"},
	},
	onlyImportedBy{
		"only the sending of payouts, and its wiring, has the treasury's signer",
		packages{"./marketplace/payout/signer"}, packages{"./marketplace/payout/sender", "./marketplace"},
	},
	neverReach{
		"no handler, page or other use case can reach the treasury's signer",
		slices.Concat(useCases, handlers, packages{"!./marketplace/payout/sender"}), packages{"./marketplace/payout/signer"},
	},
	onlyImportedBy{
		"other parts of the agent are given a narrow interface to the vault, or nothing",
		packages{"./agent/vault/..."}, packages{"./agent", "./agent/login", "./agent/server", "./cmd/wayfare"},
	},
	neverReach{"exploring cannot reach the vault", packages{"./agent/explore/..."}, packages{"./agent/vault/...", "./internal/syskey"}},
	neverReach{"bounty work cannot reach the vault", packages{"./agent/bounty"}, packages{"./agent/vault/...", "./internal/syskey"}},
}

var programRules = []rule{
	neverReach{"the agent's program needs no C compiler and no database", packages{"./cmd/wayfare"}, slices.Concat(cgo, database, market)},
	neverReach{"the market drives no browser", slices.Concat(market, packages{"./cmd/wayfared"}), slices.Concat(browser, agent)},
	neverReach{"no part of the agent points back at the whole", agent, packages{"./agent"}},
	neverReach{
		"the agent's parts know nothing of what serves them",
		packages{"./agent/...", "!./agent/server/..."}, packages{"./agent/server/...", "./agent/hosts"},
	},
	neverReach{"test support and the demo are never shipped", packages{"./cmd/..."}, testSupport},
}

var marketRules = []rule{
	neverReach{"no part of the market points back at the whole", slices.Concat(useCases, handlers), packages{"./marketplace"}},
	neverReach{"use cases know nothing of what serves them", useCases, packages{"./marketplace/server/...", "github.com/labstack/echo/..."}},
	neverImport{"handlers and pages are given use cases, and no database", handlers, database},
	neverReach{"the API's client is for any program", packages{"./marketplace/api"}, slices.Concat(market, cgo, database, browser)},
	neverReach{
		"data runs from the catalogue to search, checkout and payout",
		packages{"./marketplace/catalog", "./marketplace/listing"},
		packages{"./marketplace/search", "./marketplace/checkout", "./marketplace/sales", "./marketplace/payout/..."},
	},
	neverReach{
		"data runs from search to checkout and payout",
		packages{"./marketplace/search"}, packages{"./marketplace/checkout", "./marketplace/payout/..."},
	},
	neverReach{
		"nothing that sells depends on what checks skills or pays out",
		packages{"./marketplace/catalog", "./marketplace/search", "./marketplace/checkout", "./marketplace/offers", "./marketplace/sales"},
		packages{"./marketplace/trust", "./marketplace/payout/..."},
	},
}

var skillRules = []rule{
	neverReach{"skills are made, run and checked with no payment or database", skills, slices.Concat(money, database)},
	neverReach{"only capture drives a browser", slices.Concat(skills, packages{"!./learn/capture"}), browser},
	neverReach{"replay runs skills, however they were made", packages{"./replay/..."}, packages{"./learn/..."}},
	neverReach{"a skill's id does not depend on the lexicon", packages{"./skill", "./skill/identity"}, packages{"./skill/lexicon"}},
	neverImport{"learning does no I/O", packages{"./learn/...", "!./learn/capture", "!./learn/har"}, inputOutput},
}

var moneyRules = []rule{
	onlyImportedBy{
		"a wallet is an address on a network, and only that network's own packages know its types",
		packages{"github.com/gagliardetto/solana-go/..."},
		// The fault harness decodes transactions for itself, so that it does not trust the code that it checks.
		// The margins scenario builds the transactions of abusers, which no wallet of ours would.
		packages{"./x402/solana", "./sandbox/chain", "./loadtest/internal/faults", "./loadtest/internal/margins"},
	},
	neverReach{"the gate works with any network", packages{"./x402/chain", "./x402/gate/...", "./x402/wire"}, packages{"./x402/solana"}},
	neverImport{
		"the market's use cases work with any network",
		// Reports gives the fee payer's balance in SOL.
		slices.Concat(useCases, handlers, packages{"!./marketplace/reports"}), packages{"./x402/solana"},
	},
	neverReach{"the book knows nothing of payments or prices", packages{"./ledger/..."}, packages{"./x402/...", "./pricing"}},
	neverReach{"the gate is given its store", packages{"./x402/..."}, database},
	neverReach{"amounts, prices and splits are pure", pure, slices.Concat(packages{"./ledger", "./x402/..."}, cgo, database)},
	neverImport{"amounts, prices and splits do no I/O", pure, inputOutput},
}

var (
	pure        = packages{"./ledger/usdc", "./pricing", "./attribution"}
	inputOutput = packages{"os/...", "io/ioutil", "syscall", "database/sql"}
)

// mayNameCommands are the packages whose strings may hold a command or a flag.
var mayNameCommands = packages{
	"./cmd/...", "./agent/server/...", "./marketplace/server", "./web/...",
	"./sandbox/...", "./dev/...", "./loadtest/...",
	// It writes the instructions in an exported skill.
	"./skill/export",
	// They start other people's programs.
	"./internal/chromium", "./internal/provision",
}

// mayUseStatuses are the packages that may name an HTTP status.
var mayUseStatuses = packages{
	// They serve HTTP.
	"./agent/server/...", "./marketplace/server/...", "./web/...", "./replica", "./siteproxy", "./x402/gate",
	"./agent/guard", "./custody/signerd", "./internal/problem", "./sandbox/...", "./dev/...", "./loadtest/...",
	// They read a website's status, which is a fact about the site.
	"./skill", "./skill/product", "./learn/...", "./replay", "./replay/look", "./verify/...",
	"./agent/browser", "./agent/explore", "./agent/teach", "./marketplace/sites",
	// They are clients, and turn another server's status into an error or a code for their callers.
	"./marketplace/api", "./marketplace/search/embedding", "./x402/wallet", "./x402/solana", "./internal/provision",
	"./internal/chromium", "./internal/netguard", "./marketplace/gas", "./custody/client", "./custody/keys",
}
