package agent

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/ledger/usdc"
)

func TestInstalledSkillsFollowTheOwnersTermsWithinADay(t *testing.T) {
	t.Parallel()
	const day = 24 * time.Hour
	s := newOwnedSite(t, usdc.Dollar)
	s.install("learned", http.MethodGet, source{})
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

	_, err := s.owner.SetDelisted(t.Context(), s.origin, true)
	require.NoError(t, err)
	s.wait(day)
	s.requireStopped("hours", CodeDelisted, "withdrawn")
	require.Contains(t, s.run("learned").SiteFee.Note, "withdrawn")
	_, restore := s.breakMarket()
	s.wait(day)
	s.requireStopped("hours", CodeDelisted, "withdrawn")

	restore()
	_, err = s.owner.SetDelisted(t.Context(), s.origin, false)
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
			s.agent = s.process(s.agent.home)
			s.agent.termsTimeout = time.Second
			s.requireRun("hours", 0, 0)
		}
	}
	s.wait(termsLifetime - time.Minute)
	runInNewProcesses()
	require.Empty(t, asked)
	s.wait(time.Minute)
	runInNewProcesses()
	require.Len(t, asked, 1)
	s.wait(marketRest)
	runInNewProcesses()
	require.Len(t, asked, 2)
}

func TestAMarketHearsOfNoPrivateOrigin(t *testing.T) {
	t.Parallel()
	for origin, want := range map[string]bool{
		"http://127.0.0.1:8001": false, "http://10.1.2.3": false, "http://[fd00::1]": false, "http://wiki": false, "https://wiki.corp.internal": false,
		"https://93.184.216.34": true, "https://[2606:2800:220:1::1]": true,
	} {
		may, err := mayName(t.Context(), "https://market.example", origin)
		require.NoError(t, err)
		assert.Equal(t, want, may, origin)
	}
}
