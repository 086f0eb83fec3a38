package purse_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/agent/markets"
	"github.com/wayfare-market/wayfare/agent/purse"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
)

func TestInstalledSkillsFollowTheOwnersTermsWithinADay(t *testing.T) {
	t.Parallel()
	const day = 24 * time.Hour
	s := newOwnedSite(t, usdc.Dollar)
	s.install("learned", http.MethodGet, library.Source{})
	s.setFee(0)
	s.requireRun("hours", 0, 0)

	s.setFee(5000)
	s.wait(day)
	s.requireRun("hours", 5000, 0)
	s.requireRun("learned", 5000, 0)
	// A lower fee, or none, counts at once.
	s.setFee(1000)
	s.requireRun("hours", 1000, 0)
	s.setFee(0)
	s.requireRun("hours", 0, 0)
	s.requireIncome(11000, 0)

	_, err := s.owner.AsSiteOwner().SetDelisted(t.Context(), s.origin, true)
	require.NoError(t, err)
	s.wait(day)
	s.requireStopped("hours", purse.CodeDelisted, "withdrawn")
	require.Contains(t, s.run("learned").SiteFee.Note, "withdrawn")
	_, restore := s.breakMarket()
	s.wait(day)
	s.requireStopped("hours", purse.CodeDelisted, "withdrawn")

	restore()
	_, err = s.owner.AsSiteOwner().SetDelisted(t.Context(), s.origin, false)
	require.NoError(t, err)
	s.wait(day)
	s.requireRun("hours", 0, 0)
}

func TestFreshTermsCostNoRequestAndASilentMarketCostsOneTimeout(t *testing.T) {
	t.Parallel()
	s := newOwnedSite(t, usdc.Dollar)
	s.setFee(0)
	s.requireRun("hours", 0, 0)
	asked := make(chan struct{}, 10)
	s.interceptMarket(func(_ http.ResponseWriter, r *http.Request, _ http.Handler) {
		asked <- struct{}{}
		<-r.Context().Done()
	})
	runInNewProcesses := func() {
		for range 3 {
			s.agent = s.process(s.agent.Home.Dir)
			s.agent.Markets.Timeout = time.Second
			s.requireRun("hours", 0, 0)
		}
	}
	s.wait(markets.TermsLifetime - time.Minute)
	runInNewProcesses()
	require.Empty(t, asked)
	s.wait(time.Minute)
	runInNewProcesses()
	require.Len(t, asked, 1)
	s.wait(markets.DownFor)
	runInNewProcesses()
	require.Len(t, asked, 2)
}

// overhearMarket returns a function that gives all the requests which the market has had since.
func (s *ownedSite) overhearMarket() (heard func() string) {
	var mu sync.Mutex
	var all strings.Builder
	s.interceptMarket(func(w http.ResponseWriter, r *http.Request, market http.Handler) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		mu.Lock()
		fmt.Fprintf(&all, "%s %s %s\n", r.Method, r.URL, body)
		mu.Unlock()
		market.ServeHTTP(w, r)
	})
	return func() string {
		mu.Lock()
		defer mu.Unlock()
		return all.String()
	}
}

func TestTheMarketHearsTheSameWhicheverSiteAnOwnSkillRunsOn(t *testing.T) {
	t.Parallel()
	s := newOwnedSite(t, usdc.Dollar)
	s.setFee(0)
	claimed, unclaimed := s.origin, s.serve(s)
	for _, s.origin = range []string{claimed, unclaimed} {
		s.agent = s.process(t.TempDir())
		s.install("learned", http.MethodGet, library.Source{})
		heard := s.overhearMarket()
		s.requireRun("learned", 0, 0)
		require.Equal(t, "GET /v1/site-terms/all?tag= \n", heard())
	}

	heard := s.overhearMarket()
	s.origin = claimed
	s.install("another", http.MethodGet, library.Source{})
	s.requireRun("another", 0, 0)
	require.Empty(t, heard(), "the stored list serves every site")
}

func TestAnOwnSkillsFeeNamesOnlyTheClaimThatIsPaid(t *testing.T) {
	t.Parallel()
	s := newOwnedSite(t, usdc.Dollar)
	s.install("learned", http.MethodGet, library.Source{})
	heard := s.overhearMarket()
	s.requireRun("learned", siteFee, 0)
	s.requireIncome(siteFee, 0)
	require.Contains(t, heard(), purse.OwnSkillAlias)
	require.NotContains(t, heard(), "learned")

	s.ClaimSite(s.owner, "example.com", siteFee)
	list, err := s.owner.TermsList(t.Context(), api.TermsList{})
	require.NoError(t, err)
	terms := list.Of("https://payroll.example.com")
	owed := purse.OwedFee{Market: s.URL, Alias: purse.AliasFor(terms, "learned")}
	owed.Skill, owed.Origin, owed.Payee, owed.Fee = "learned", terms.Origin, terms.Wallet, terms.Fee
	cost, err := s.agent.Fees.Owe(t.Context(), owed)
	require.NoError(t, err)
	require.Equal(t, siteFee, cost.Paid)
	require.NotContains(t, heard(), "payroll")

	terms.SkillFees = map[string]usdc.Amount{"learned": 5000}
	require.Equal(t, "learned", purse.AliasFor(terms, "learned").Skill, "the market must know which fee is due")
}

func TestTheMarketIsNotToldThatAnOwnSkillHasBroken(t *testing.T) {
	t.Parallel()
	s := newOwnedSite(t, usdc.Dollar)
	shop := s.ShopSkill("Find stock")
	require.Equal(t, api.SubmissionListed, s.Publish(s.user, shop, map[string]string{"word": "rope"}).State)
	entry := library.NewEntry(shop, library.Source{})
	heard := s.overhearMarket()
	_, found := s.agent.Buyer.NewerVersion(t.Context(), entry)
	require.False(t, found)
	require.Empty(t, heard())

	s.agent.Library.Usages().NotePublished(entry, api.Submission{})
	_, found = s.agent.Buyer.NewerVersion(t.Context(), entry)
	require.False(t, found)
	require.NotContains(t, heard(), shop.ID)

	older := *shop
	older.Description = "An earlier version"
	_, found = s.agent.Buyer.NewerVersion(t.Context(), library.NewEntry(&older, library.Source{}))
	require.True(t, found)
}
