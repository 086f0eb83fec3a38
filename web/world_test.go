package web_test

import (
	"crypto/rand"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/web/internal/webtest"
)

// A member has one of everything: a skill that sold, a purchase, a key, a site and a payout.
type member struct {
	*testmarket.Buyer
	skill                            api.Listing
	sale, pending, key, payout, site string
}

// A world is a market after some real activity.
type world struct {
	*webtest.Console
	t          testing.TB
	self, peer *member
	admin      *testmarket.Buyer
	// payment bought self's skill on the chain, and deposit is the signature of a transfer in suspense.
	payment, deposit, job string
	// dispute is a bounty of self's that waits for an admin, and judge gave its one verdict.
	dispute, judge string
	// order waits for admins' signatures.
	order string
}

var probe = map[string]string{"word": "rope"}

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		require.NoError(t, err)
		return value
	}
}

func newWorld(t testing.TB, options ...func(*marketplace.Config)) *world {
	t.Helper()
	ctx := t.Context()
	w := &world{Console: webtest.New(t, options...), t: t}
	w.admin = w.Admin()
	w.self = w.join("books.example", "Find stock in the shop by a word in its name")
	w.peer = w.join("tools.example", "List the lamps that are for sale "+webtest.Hostile)
	w.buy(w.self.Buyer, w.peer)
	w.buy(w.peer.Buyer, w.self)
	w.Wait(8 * 24 * time.Hour)
	require.NoError(t, w.Sales.ReleaseEarnings(ctx))
	w.Sweep()

	must(w.self.Withdraw(ctx, usdc.Dollar))(t)
	require.NoError(t, w.Cluster.Fund(ctx, w.Treasury, 777))
	for range 2 {
		require.NoError(t, w.Sender.Pay(ctx))
		w.Finalize()
	}
	require.NoError(t, w.Reconciler.Reconcile(ctx))
	w.deposit = must(w.Payouts.Strays(ctx))(t)[0].Transaction

	customer := w.Buyer(usdc.Dollar)
	w.buy(customer, w.self)
	w.payment = w.self.sale
	for _, m := range []*member{w.self, w.peer} {
		m.payout = must(m.Withdraw(ctx, 50*usdc.Cent))(t).ID
		m.pending = w.Submit(m.Buyer, w.ShopSkill("Find ladders"), api.PublishRequest{Probe: probe}).ID
	}
	w.quarrel()
	w.order = must(w.Approvals.Propose(ctx, "set-limit", []string{"day", "5"}, testmarket.Operator))(t).ID
	var job int64
	require.NoError(t, w.DB.QueryRow(ctx, `
		INSERT INTO river_job (kind, args, state, attempt, max_attempts, attempted_at, finalized_at, errors)
		VALUES ('chore', '{"name": "reconcile"}', 'discarded', 1, 1, now(), now(), ARRAY[jsonb_build_object('error', $1::text)]) RETURNING id`,
		"the node said "+webtest.Hostile).Scan(&job))
	w.job = strconv.FormatInt(job, 10)
	return w
}

func (w *world) quarrel() {
	t, ctx := w.t, w.t.Context()
	judge, shop := w.Validator(usdc.Dollar), w.ShopSkill("Find a bargain "+webtest.Hostile)
	w.Validator(usdc.Dollar)
	w.Validator(usdc.Dollar)
	w.dispute, w.judge = w.PostBounty(w.self.Buyer, testmarket.ShopBounty(shop, 10*usdc.Cent)).ID, judge.Address.String()
	w.Deliver(w.Buyer(0), w.dispute, shop)
	must(w.self.RejectBounty(ctx, w.dispute, usdc.Cent))(t)
	must(judge.AsValidator().Attest(ctx, w.dispute, judge.Attestation(w.dispute, shop, false)))(t)
	must(w.DB.Exec(ctx, `UPDATE bounties SET due_at = posted_at`))(t)
	require.NoError(t, w.Bounties.Scheduler.Advance(ctx))
}

func (w *world) join(site, description string) *member {
	t, ctx := w.t, w.t.Context()
	m := &member{Buyer: w.Buyer(10 * usdc.Dollar), site: site}
	shop := w.ShopSkill(description)
	w.Publish(m.Buyer, shop, probe)
	shop.Inputs = append(shop.Inputs, skill.Input{Name: "order", Type: "string", Default: "name"})
	shop.Steps[0].Query = append(shop.Steps[0].Query, skill.Pair{Name: "sort", Value: "${input.order}"})
	improved := w.Review(m.Buyer, w.Submit(m.Buyer, shop, api.PublishRequest{Probe: probe, Replaces: shop.ID}))
	require.Equal(t, 2, improved.Version, improved.Reason)
	m.skill = *improved.Listing

	must(m.TopUp(ctx, 3*usdc.Dollar))(t)
	m.key = must(m.CreateKey(ctx, api.KeyRequest{Name: "key of " + site + " " + webtest.Hostile, PerCallCap: usdc.Cent,
		DailyCap: usdc.Dollar}))(t).ID
	w.ClaimSite(m.Buyer, site, 1000)
	return m
}

// buy has buyer search twice, install the seller's skill, and pay for a call to the seller's site.
func (w *world) buy(buyer *testmarket.Buyer, seller *member) {
	t, ctx := w.t, w.t.Context()
	for _, request := range []api.SearchRequest{{Query: "find stock"}, {Query: "a private wish", Site: "wanted.example"}} {
		_, _, err := buyer.Search(ctx, request, api.AnyPrice)
		require.NoError(t, err)
	}
	_, _, err := buyer.Install(ctx, seller.skill.ID, must(buyer.Listing(ctx, seller.skill.ID))(t).Price)
	require.NoError(t, err)
	seller.sale = must(seller.Sales(ctx, "", ""))(t).Sales[0].ID
	_, _, err = buyer.PaySiteFee(ctx, api.SiteFeeRequest{Run: rand.Text(), Skill: seller.skill.ID,
		Origin: "https://" + seller.site, Payee: seller.Address.String(), Fee: 1000})
	require.NoError(t, err)
}

// contents is a digest of all that the market stores except sessions, so that a test can see whether anything changed.
func (w *world) contents() (digest string) {
	require.NoError(w.t, w.DB.QueryRow(w.t.Context(), `
		SELECT md5(string_agg(query_to_xml(format('SELECT t::text FROM %I t ORDER BY 1', tablename), true, false, '')::text, '' ORDER BY tablename))
		FROM pg_tables WHERE schemaname = 'public' AND tablename NOT LIKE 'console%'`).Scan(&digest))
	return digest
}
