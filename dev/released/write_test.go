package released

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent"
	"github.com/wayfare-market/wayfare/agent/buy"
	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/agent/purse"
	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/internal/child"
	"github.com/wayfare-market/wayfare/learn/trace"
	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/policy"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill/sharing"
)

// TestWriteFormats makes a release's folder, from invented data. Its keys guard nothing.
func TestWriteFormats(t *testing.T) {
	name := os.Getenv("WAYFARE_RELEASE")
	if name == "" {
		t.Skip("WAYFARE_RELEASE names the folder to write")
	}
	t.Setenv("WAYFARE_KEYRING", "off")
	dir, ctx := filepath.Join("testdata", name), t.Context()
	require.NoError(t, os.Mkdir(dir, 0o700))
	m := testmarket.New(t, withModel(t), func(config *marketplace.Config) {
		stored := policy.NewStore(config.DB, config.Now)
		require.NoError(t, stored.Seed(ctx, policy.Default()))
		config.Policy = stored
	})
	owner := m.Buyer(10 * usdc.Dollar)
	listing := trade(t, m, owner)

	a, err := agent.Open(filepath.Join(dir, "home"))
	require.NoError(t, err)
	defer a.Sessions.CloseAll()
	require.NoError(t, a.Purse.SaveKey(owner.Key))
	_, err = a.Purse.ChangeSettings(func(s *purse.Settings) { s.Network, s.RPCURL = "devnet", m.Cluster.URL })
	require.NoError(t, err)
	_, err = a.Home.ChangeSettings(func(s *home.Settings) error { s.ExpectedUses = expectedUses; return nil })
	require.NoError(t, err)
	client, err := a.Purse.Client(ctx, m.URL)
	require.NoError(t, err)
	_, err = a.Buyer.Install(ctx, client, buy.Purchase{Skill: listing.ID})
	require.NoError(t, err)
	ran, err := a.Runner.Run(ctx, listing.ID, replay.Call{Inputs: map[string]string{"word": "lamp"}})
	require.NoError(t, err)
	require.Equal(t, replay.Succeeded, ran.Status, ran.Reason)
	require.NoError(t, client.Wallet.Close())
	require.NoError(t, a.Vault.SetLogin(libraryOrigin, "reader", "an invented password"))
	require.NoError(t, a.Vault.SetSecret(libraryOrigin, "x_api_key", libraryKey))
	require.NoError(t, a.Vault.SetLogin(lockedOrigin, "keeper", "another invented password"))
	require.NoError(t, a.Vault.LockEntry(lockedOrigin, passphrase))
	learned, err := a.Teacher.Learn([]trace.Recording{libraryRecording("tides"), libraryRecording("knots")}, "Search the library")
	require.NoError(t, err)
	source, err := sharing.ShapeOf(learned[0]).Marshal()
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "skill.yaml"), source, 0o600))

	m.RequireReconciled()
	require.NoError(t, child.Run(ctx, exec.Command(postgresProgram(t, "pg_dump"), "--no-owner", "--file", filepath.Join(dir, "database.sql"), m.DB.Config().ConnString())))
}

// trade leaves something of each kind in the database, and returns a skill that owner has not bought.
func trade(t *testing.T, m *testmarket.Market, owner *testmarket.Buyer) api.Listing {
	ctx, contributor, other := t.Context(), m.Buyer(usdc.Dollar), m.Buyer(10*usdc.Dollar)
	must := func(_ any, err error) { t.Helper(); require.NoError(t, err) }
	listing := m.List(contributor, shopDescription)
	must(owner.TopUp(ctx, 3*usdc.Dollar))
	must(owner.CreateKey(ctx, api.KeyRequest{Name: "nightly", PerCallCap: usdc.Cent, DailyCap: usdc.Dollar}))
	must(owner.ConsoleLink(ctx))
	must(owner.Withdraw(ctx, usdc.Dollar))
	_, _, err := other.Install(ctx, listing.ID, api.AnyPrice)
	require.NoError(t, err)
	must(other.Feedback(ctx, listing.ID, api.Feedback{Worked: new(true)}))
	m.ClaimSite(contributor, "shop.example", 2000)
	require.NoError(t, m.Admins.Grant(ctx, owner.Address, testmarket.Operator))

	wanted := m.ShopSkill("Find stock in another shop")
	bounty := m.PostBounty(other, testmarket.ShopBounty(wanted, 10*usdc.Cent))
	m.Deliver(contributor, bounty.ID, wanted)
	for range 3 {
		m.Validator(usdc.Dollar)
	}
	must(other.RejectBounty(ctx, bounty.ID, bounty.RejectionFee))

	require.NoError(t, m.Cluster.Fund(ctx, m.Treasury, 777))
	for range 2 {
		m.Finalize()
		require.NoError(t, m.Sender.Pay(ctx))
	}
	m.Wait(time.Minute)
	m.Sweep()
	require.NoError(t, ledger.Checkpoint(ctx, m.DB))
	m.Wait(-time.Minute)
	return listing
}

func libraryRecording(word string) trace.Recording {
	return trace.Recording{Inputs: map[string]string{"word": word}, Answer: "A book of " + word, Exchanges: []trace.Exchange{{
		Kind: "fetch", Method: http.MethodGet, URL: fmt.Sprintf("%s/api/books?q=%s&page=1", libraryOrigin, word), RequestHeader: http.Header{"X-Api-Key": {libraryKey}},
		Status: http.StatusOK, ResponseHeader: http.Header{"Content-Type": {"application/json"}}, ResponseBody: []byte(libraryAnswer(word)),
	}}}
}
