package released

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent"
	"github.com/wayfare-market/wayfare/custody"
	"github.com/wayfare-market/wayfare/dev/testdb"
	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/internal/child"
	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/audit"
	"github.com/wayfare-market/wayfare/marketplace/booklog"
	"github.com/wayfare-market/wayfare/marketplace/policy"
	"github.com/wayfare-market/wayfare/marketplace/search/embedding"
	"github.com/wayfare-market/wayfare/marketplace/statement"
	"github.com/wayfare-market/wayfare/migrations"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/sandbox/postgres"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/x402/solana"
)

// What every release's folder holds.
const (
	libraryOrigin   = "https://library.example"
	libraryKey      = "k7Qx2mVt9RbL4sNw8ZcH3fJd"
	lockedOrigin    = "https://bank.example"
	passphrase      = "an invented passphrase"
	shopDescription = "Find stock in the shop"
	expectedUses    = 20
)

func libraryAnswer(word string) string {
	return fmt.Sprintf(`{"books": [{"title": "A book of %s", "year": 1999}]}`, word)
}

func eachRelease(t *testing.T, open func(t *testing.T, dir string)) {
	dirs, err := filepath.Glob("testdata/v*")
	require.NoError(t, err)
	require.NotEmpty(t, dirs)
	for _, dir := range dirs {
		t.Run(filepath.Base(dir), func(t *testing.T) { open(t, dir) })
	}
}

func postgresProgram(t *testing.T, name string) string {
	bin, err := postgres.Install(t.Context(), t.Output())
	require.NoError(t, err)
	return filepath.Join(bin, name)
}

func withModel(t *testing.T) func(*marketplace.Config) {
	model, err := embedding.Open(t.Context(), embedding.Config{})
	require.NoError(t, err)
	t.Cleanup(model.Close)
	return func(config *marketplace.Config) { config.Embedder = model }
}

func openHome(t *testing.T, dir string) *agent.Agent {
	home := t.TempDir()
	require.NoError(t, os.CopyFS(home, os.DirFS(filepath.Join(dir, "home"))))
	a, err := agent.Open(home)
	require.NoError(t, err)
	t.Cleanup(a.Sessions.CloseAll)
	return a
}

// library is the site of the released skill, which answers only to its key.
type library struct{}

func (library) RoundTrip(r *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	w.Header().Set("Content-Type", "application/json")
	if r.Header.Get("X-Api-Key") != libraryKey {
		w.WriteHeader(http.StatusUnauthorized)
	}
	fmt.Fprint(w, libraryAnswer(r.URL.Query().Get("q")))
	return w.Result(), nil
}

func (library) Secret(string, string) (string, bool, error) { return libraryKey, true, nil }

func TestAReleasedSkillKeepsItsIDAndRuns(t *testing.T) {
	eachRelease(t, func(t *testing.T, dir string) {
		source, err := os.ReadFile(filepath.Join(dir, "skill.yaml"))
		require.NoError(t, err)
		s, err := skill.Parse(source)
		require.NoError(t, err)
		again, err := s.Marshal()
		require.NoError(t, err)
		require.Equal(t, string(source), string(again))
		result := (&replay.Runner{Transport: library{}, Credentials: library{}}).Run(t.Context(), s, replay.Call{Inputs: map[string]string{"word": "stars"}})
		require.Contains(t, string(result.Result), "A book of stars", result.Reason)
	})
}

func TestAReleasedHomeOpensWhole(t *testing.T) {
	eachRelease(t, func(t *testing.T, dir string) {
		a := openHome(t, dir)
		skills, err := a.Library.Skills()
		require.NoError(t, err)
		require.Len(t, skills, 2)
		settings, err := a.Home.Settings()
		require.NoError(t, err)
		require.Equal(t, expectedUses, settings.ExpectedUses)
		savings, err := a.Savings.Total()
		require.NoError(t, err)
		require.EqualValues(t, 1, savings.Runs)

		require.NoError(t, a.Vault.UnlockEntry(lockedOrigin, passphrase))
		entries, err := a.Vault.Entries()
		require.NoError(t, err)
		listed, err := json.Marshal(entries)
		require.NoError(t, err)
		require.Regexp(t, `bank.example.*keeper.*library.example.*reader.*x_api_key`, string(listed))

		client, err := a.Purse.Client(t.Context(), "http://127.0.0.1")
		require.NoError(t, err)
		defer client.Wallet.Close()
		receipts, err := client.Wallet.Receipts(t.Context(), 10)
		require.NoError(t, err)
		require.Len(t, receipts, 1)
		require.Contains(t, receipts[0].URL, "/install")
	})
}

var copiedTable = regexp.MustCompile(`(?ms)^COPY public\.(\w+) .*?\n(.*?)^\\\.$`)

// loadDatabase returns a release's database, not yet migrated.
func loadDatabase(t *testing.T, dir string) *pgxpool.Pool {
	url, path := testdb.EmptyURL(t), filepath.Join(dir, "database.sql")
	require.NoError(t, child.Run(t.Context(), exec.Command(postgresProgram(t, "psql"), "--no-psqlrc", "--set", "ON_ERROR_STOP=1", "--file", path, url)))
	db, err := marketplace.Connect(t.Context(), url)
	require.NoError(t, err)
	t.Cleanup(db.Close)
	return db
}

// replicaOn serves a migrated database again, on m's new chain.
func replicaOn(t *testing.T, m *testmarket.Market, db *pgxpool.Pool) *marketplace.Market {
	config := m.Config
	var treasury string
	require.NoError(t, db.QueryRow(t.Context(), `SELECT address FROM treasury`).Scan(&treasury))
	require.NoError(t, config.Treasury.UnmarshalText([]byte(treasury)))
	config.DB, config.Policy, config.Signer = db, policy.NewStore(db, m.Now), nil
	// A release's treasury key is not kept, so no signer can have it. This is what one that had it would state.
	stated, err := m.Statements.Current(t.Context())
	require.NoError(t, err)
	stated.Treasuries[m.Chain.ID()].Address = config.Treasury
	body, err := json.Marshal(stated)
	require.NoError(t, err)
	signer := custody.IdentityKey(solana.NewKey())
	config.SignerIdentity = signer.Identity()
	store := statement.Store{DB: db, Identity: signer.Identity()}
	require.NoError(t, store.Save(t.Context(), signer.Sign(custody.StatementDomain, body)))
	require.NoError(t, m.Cluster.Fund(t.Context(), config.Treasury, 0))
	return m.Replica(config)
}

func TestAReleasedDatabaseOpensWhole(t *testing.T) {
	eachRelease(t, func(t *testing.T, dir string) {
		ctx, db, path := t.Context(), loadDatabase(t, dir), filepath.Join(dir, "database.sql")
		require.NoError(t, migrations.Up(ctx, db))
		dump, err := os.ReadFile(path)
		require.NoError(t, err)
		tables := copiedTable.FindAllStringSubmatch(string(dump), -1)
		require.Greater(t, len(tables), 40)
		for _, table := range tables {
			var rows int
			require.NoError(t, db.QueryRow(ctx, `SELECT count(*) FROM `+table[1]).Scan(&rows))
			require.GreaterOrEqual(t, rows, strings.Count(table[2], "\n"), table[1])
		}
		findings, err := ledger.Verify(ctx, db)
		require.NoError(t, err)
		require.Empty(t, findings)
		position, err := audit.ReadPosition(ctx, db, nil)
		require.NoError(t, err)
		require.Greater(t, position.Liabilities, 5*usdc.Dollar)

		// The market serves it again, on a new chain, to the wallet in the released home.
		m := testmarket.New(t, withModel(t))
		m.Handle(replicaOn(t, m, db).API)
		client, err := openHome(t, dir).Purse.Client(ctx, m.URL)
		require.NoError(t, err)
		defer client.Wallet.Close()
		requireServed(t, client)
		requireLogged(t, m, db)
	})
}

// requireLogged logs a released book, in which the audit must then know every entry.
func requireLogged(t *testing.T, m *testmarket.Market, db *pgxpool.Pool) {
	require.NoError(t, booklog.Extend(t.Context(), db, m.Signer.Client))
	report, err := audit.Run(t.Context(), db, m.Chain, m.Signer.Identity(), m.Signer.Client)
	require.NoError(t, err)
	// The chain is a new one, so the findings about the treasury say nothing.
	for _, finding := range report.Findings {
		require.NotRegexp(t, `\b(entry|log)\b`, finding)
	}
	var entries, logged int64
	require.NoError(t, db.QueryRow(t.Context(), `
		SELECT (SELECT count(*) FROM ledger_entries), count(*) FROM log_leaves WHERE wallet IS NULL AND index < $1`,
		report.LogSize).Scan(&entries, &logged))
	require.Equal(t, entries, logged)
}

func requireServed(t *testing.T, client api.Client) {
	ctx := t.Context()
	found, _, err := client.Search(ctx, api.SearchRequest{Query: "which goods does the store have"}, api.AnyPrice)
	require.NoError(t, err)
	require.NotEmpty(t, found.Results, "only the stored vectors can find it")
	listing := found.Results[0]
	require.Equal(t, shopDescription, listing.Description)
	require.True(t, listing.Owned)
	source, err := client.Source(ctx, listing.ID)
	require.NoError(t, err)
	bought, err := skill.Parse([]byte(source.YAML))
	require.NoError(t, err)
	require.Equal(t, listing.Digest, bought.Digest())
	price, err := client.Price(ctx, listing.ID, "")
	require.NoError(t, err)
	require.Equal(t, listing.Price, price.Price.Amount)

	account, err := client.Account(ctx)
	require.NoError(t, err)
	require.InDelta(t, int64(2*usdc.Dollar), int64(account.Balance), float64(usdc.Cent))
	require.Equal(t, api.PayoutPaid, account.Payouts[0].State)
	keys, err := client.Keys(ctx)
	require.NoError(t, err)
	require.Equal(t, "nightly", keys.Keys[0].Name)
	board, err := client.Bounties(ctx, api.BountyQuery{State: api.BountyDisputed})
	require.NoError(t, err)
	require.Len(t, board.Bounties, 1)
}
