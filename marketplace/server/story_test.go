package server_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/attribution"
	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/policy"
	"github.com/wayfare-market/wayfare/skill"
)

// compass embeds a route's facts by the latest thing that the story has added to them.
// The cosines of each stage with the one before are 0.6, 0.8 and 0.96.
type compass struct{}

func (compass) Name() string { return "compass" }

func (compass) Embed(_ context.Context, texts ...string) (vectors [][]float32, _ error) {
	for _, text := range texts {
		switch {
		case strings.Contains(text, "error "):
			vectors = append(vectors, []float32{-0.28, 0.96})
		case strings.Contains(text, "binding "):
			vectors = append(vectors, []float32{0, 1})
		case strings.Contains(text, "parameter query by"):
			vectors = append(vectors, []float32{0.6, 0.8})
		default:
			vectors = append(vectors, []float32{1, 0})
		}
	}
	return vectors, nil
}

type changingPolicy struct{ atomic.Pointer[policy.Policy] }

func (p *changingPolicy) Current(context.Context) (policy.Policy, error) { return *p.Load(), nil }

// newStrictStore refuses a count that is no number, and a search that is too short.
func newStrictStore(t *testing.T) *store {
	t.Helper()
	s := &store{t: t, behaviour: storeBehaviour{search: "/goods"}}
	s.server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		refuse := func(status int) {
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(status)
			_, _ = fmt.Fprint(w, `{"message":"try again"}`)
		}
		switch query := r.URL.Query(); {
		case strings.Trim(query.Get("n"), "0123456789") != "":
			refuse(http.StatusBadRequest)
		case len(query.Get("q")) == 1:
			refuse(http.StatusUnprocessableEntity)
		default:
			s.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(s.server.Close)
	return s
}

func withErrors(s *skill.Skill) {
	message := []skill.Field{{Path: "/message", Type: skill.TypeString}}
	s.Steps[len(s.Steps)-1].Errors = []skill.ErrorShape{{Status: http.StatusBadRequest, Fields: message},
		{Status: http.StatusUnprocessableEntity, Fields: message}}
}

// The story of §5.2.2. A delta is points × (1 + 0.25 × dissimilarity).
//
//	A  the route 40, a parameter 6, a field 1: 47 × 1.25 = 58.75; first publisher 40   98.75
//	B  two parameters: 12 × (1 + 0.25 × 0.4)                                           13.2
//	C  the token's route: 40 × 1.25 = 50; its binding: 10 × (1 + 0.25 × 0.2) = 10.5    60.5
//	D  two errors: 6 × (1 + 0.25 × 0.04)                                                6.06
//	                                                                                  178.51
//
// Of a price of 20,000, the contributors' 14,000 gives 7,744.66, 1,035.24, 4,744.83 and 475.27.
// C also has the maintainers' 3,000. Infrastructure takes 2,000, and the reserve 1,000 and the 2 left by rounding.
func TestFourContributorsArePaidForWhatEachAdded(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	terms, rules := &changingPolicy{}, policy.Default()
	rules.Version, rules.InstallPrice.Lowest, rules.InstallPrice.Highest = 1, 20_000, 20_000
	rules.Payouts = policy.Payouts{}
	terms.Store(&rules)
	m := testmarket.New(t, func(c *marketplace.Config) { c.Policy, c.Embedder = terms, compass{} })
	site := newStrictStore(t)
	options := []func(*skill.Skill){withOption("maker", "by"), withOption("most", "n")}

	a, found := offer(m, site.skill("/goods"))
	id := found.Skill
	requireListed(t, found, id, 1)
	b, extended := offer(m, site.skill("/goods", options...))
	requireListed(t, extended, id, 2)
	site.change(func(w *storeBehaviour) { w.needsToken = true })
	c, repaired := offer(m, site.skill("/goods", withGuestPass))
	requireListed(t, repaired, id, 3)
	d, documented := offer(m, site.skill("/goods", withGuestPass, withErrors, options[1]), api.PublishRequest{
		Replaces: id, ErrorProbes: []map[string]string{{"most": "many"}, {"word": "r"}},
	})
	requireListed(t, documented, id, 4)

	_, receipt, err := m.Buyer(usdc.Dollar).Install(ctx, id, 20_000)
	require.NoError(t, err)
	require.Equal(t, usdc.Amount(20_000), receipt.Amount)
	owed := map[*testmarket.Buyer]usdc.Amount{a: 7744, b: 1035, c: 4744 + 3000, d: 475}
	require.Equal(t, usdc.Amount(2000), m.InBook(accounts.InstallRevenue))
	require.Equal(t, usdc.Amount(1002), m.InBook(accounts.Reserve))

	explained := map[*testmarket.Buyer]api.SaleExplanation{}
	for wallet, amount := range owed {
		require.Equal(t, []api.SkillEarnings{{Skill: id, Name: "find-goods", Sales: 1, Held: amount}}, earningsOf(t, wallet).Skills)
		explained[wallet] = explainLatest(t, wallet)
		require.Equal(t, attribution.DefaultRates, explained[wallet].Rates)
	}
	goods, guest := "GET "+site.server.URL+"/goods", "GET "+site.server.URL+"/guest"
	require.Equal(t, []string{
		"first publisher: 40, 0.00, 40000", goods + " field /*/name string: 1, 1.00, 1250",
		goods + " parameter query q: 6, 1.00, 7500", goods + " route " + goods + ": 40, 1.00, 50000",
	}, earnedLines(explained[a]))
	require.Equal(t, []string{goods + " parameter query by: 6, 0.40, 6600", goods + " parameter query n: 6, 0.40, 6600"},
		earnedLines(explained[b]))
	require.Equal(t, []string{goods + " binding query pass={bind}: 10, 0.20, 10500",
		guest + " route " + guest + ": 40, 1.00, 50000"}, earnedLines(explained[c]))
	require.Equal(t, []string{goods + " error 400 /message: 3, 0.04, 3030", goods + " error 422 /message: 3, 0.04, 3030"},
		earnedLines(explained[d]))
	require.Equal(t, &api.Share{BPS: 7000, Pool: 14_000, Weight: 60_500, OutOf: 178_510, Amount: 4744}, explained[c].Contributor)
	require.Equal(t, &api.Share{BPS: 1500, Pool: 3000, Weight: 1, OutOf: 1, Amount: 3000}, explained[c].Maintainer)
	require.Len(t, explained[c].Repairs, 1)
	require.Equal(t, 3, explained[c].Repairs[0].Version)
	require.Nil(t, explained[a].Maintainer)
	require.Empty(t, explained[a].Repairs)

	// Neither another policy, nor a fifth contributor, nor a withdrawal rewrites the sale.
	later := rules
	later.Version, later.Split, later.Attribution.Field.Points = 2,
		attribution.Rates{ContributorsBPS: 5000, InfrastructureBPS: 5000}, 20
	terms.Store(&later)
	fifth, more := offer(m, site.skill("/goods", withGuestPass, withField("/*/price", skill.TypeNumber)),
		api.PublishRequest{Replaces: id})
	requireListed(t, more, id, 5)
	_, err = b.WithdrawSubmission(ctx, extended.ID)
	require.NoError(t, err)
	for wallet := range owed {
		require.Equal(t, explained[wallet], explainLatest(t, wallet))
	}
	_, err = fifth.ExplainSale(ctx, explained[a].ID)
	requireProblem(t, err, http.StatusNotFound)

	m.Wait(rules.Hold() + time.Minute)
	require.NoError(t, m.Sales.ReleaseEarnings(ctx))
	require.Equal(t, owed[d], earningsOf(t, d).Due)
	require.NoError(t, m.Payouts.RequestEarnings(ctx))
	require.Equal(t, owed[d], earningsOf(t, d).Sending)
	payOut(t, m)
	for wallet, amount := range owed {
		require.Equal(t, amount, m.OnChain(wallet.Address))
		require.Equal(t, api.Earnings{
			Wallet: wallet.Address.String(), Paid: amount,
			Skills: []api.SkillEarnings{{Skill: id, Name: "find-goods", Sales: 1, PaidOrSpent: amount}},
		}, earningsOf(t, wallet))
		page, err := wallet.EarningsPayouts(ctx, "")
		require.NoError(t, err)
		require.Len(t, page.Payouts, 1)
		require.Equal(t, api.PayoutPaid, page.Payouts[0].State)
		require.NotEmpty(t, page.Payouts[0].Transaction)
	}
	require.Equal(t, usdc.Amount(3002), m.OnChain(m.Treasury))
	m.RequireReconciled()
}

func earnedLines(e api.SaleExplanation) (lines []string) {
	for _, l := range e.Lines {
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s %s: %d, %.2f, %d", l.Route, l.Line, l.Points,
			l.Dissimilarity, l.Delta)))
	}
	return lines
}
