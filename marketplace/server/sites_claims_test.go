package server_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
)

// terms returns an origin's terms, and checks that the list of all sites gives the same ones.
func (e siteMarket) terms(origin string) api.SiteTerms {
	terms, err := api.Client{URL: e.URL}.SiteTerms(e.t.Context(), origin)
	require.NoError(e.t, err)
	list, err := api.Client{URL: e.URL}.TermsList(e.t.Context(), api.TermsList{})
	require.NoError(e.t, err)
	listed := list.Of(origin)
	asked := func(t api.SiteTerms) string {
		return fmt.Sprint(t.Origin, t.Site, t.Wallet, t.Fee, t.SkillFees, t.Delisted)
	}
	require.Equal(e.t, asked(terms), asked(listed))
	return terms
}

func (e siteMarket) verify(wallet *testmarket.Buyer, scope string) api.Claim {
	claim, err := wallet.AsSiteOwner().VerifyClaim(e.t.Context(), scope)
	require.NoError(e.t, err)
	return claim
}

// after lets time pass, makes the checks that are due, and returns the terms of ownedOrigin.
func (e siteMarket) after(hours int) api.SiteTerms {
	e.Wait(time.Duration(hours) * time.Hour)
	require.NoError(e.t, e.Sites.Recheck(e.t.Context()))
	return e.terms(ownedOrigin)
}

func serveForTest(t *testing.T, handle http.HandlerFunc) string {
	t.Helper()
	server := httptest.NewServer(handle)
	t.Cleanup(server.Close)
	return server.URL
}

func TestTheListOfTermsIsSentAgainOnlyOnceItHasChanged(t *testing.T) {
	t.Parallel()
	e, ctx := newSiteMarket(t), t.Context()
	first, err := e.Sites.TermsList(ctx, "")
	require.NoError(t, err)
	e.after(25)
	again, err := e.Sites.TermsList(ctx, first.Tag)
	require.NoError(t, err)
	require.True(t, again.Unchanged, "a check that finds the proof changes no terms")
	require.Empty(t, again.Claims)
	kept, err := e.owner.TermsList(ctx, first)
	require.NoError(t, err)
	require.Equal(t, first, kept)

	_, err = e.owner.AsSiteOwner().SetDelisted(ctx, ownedSite, true)
	require.NoError(t, err)
	changed, err := e.owner.TermsList(ctx, first)
	require.NoError(t, err)
	require.True(t, changed.Of(ownedOrigin).Delisted)
}

func TestClaimByDNSCoversTheSiteAndNoOther(t *testing.T) {
	t.Parallel()
	e := newSiteMarket(t)
	for origin, fee := range map[string]usdc.Amount{
		"https://example.com": 2000, "http://a.b.EXAMPLE.com.:8080/page": 2000, "https://notexample.com": 0,
		"https://example.com.example.org": 0,
	} {
		require.Equal(t, fee, e.terms(origin).Fee, origin)
	}
	require.Equal(t, ownedSite, e.verify(e.owner, " Example.COM./").Scope)

	for scope, why := range map[string]string{
		"com": "public suffix", "co.uk": "public suffix", "GitHub.io.": "public suffix", "https://github.io": "public suffix",
		"shop.example.com": "part of the site example.com", "https://example.com/shop": "no path", "127.0.0.1:3000": "neither",
		"": "neither", "*.example.com": "neither", "ftp://example.com": "http://",
	} {
		e.DNS.Set(scope, e.ProofLine(e.owner))
		_, err := e.owner.AsSiteOwner().Claim(t.Context(), scope)
		requireSiteRefusal(t, err, "invalid", why)
	}
	_, err := e.owner.AsSiteOwner().VerifyClaim(t.Context(), "co.uk")
	requireSiteRefusal(t, err, "invalid", "public suffix")

	e.ClaimSite(e.owner, "amazonaws.com", 1000)
	require.Empty(t, e.terms("https://bucket.s3.amazonaws.com").Wallet, "a suffix inside a domain is not that domain's")
}

func TestClaimThatFailsSaysWhatItsProofLacks(t *testing.T) {
	t.Parallel()
	e := newSiteMarket(t)
	line, wallet := e.ProofLine(e.owner), e.owner.Address.String()
	for _, c := range []struct {
		records []string
		code    api.ProofLack
		detail  string
	}{
		{nil, api.NoRecord, "has no TXT record"},
		{[]string{"v=spf1 -all"}, api.NoRecord, "no line that starts with wayfare-site"},
		{[]string{"<p>" + line}, api.WrongForm, "must start with"},
		{[]string{"wayfare-site wallet=" + wallet}, api.WrongForm, "lacks market=" + e.URL},
		{[]string{"wayfare-site market=" + e.URL}, api.WrongForm, "lacks wallet=" + wallet},
		{[]string{line + " wallet=other"}, api.WrongForm, "twice"},
		{[]string{api.ProofLine("https://other.example", wallet)}, api.OtherMarket, "other.example"},
		{[]string{line + "x", "wayfare-site"}, api.OtherWallet, wallet + "x"},
		{[]string{strings.ToLower(line)}, api.OtherWallet, "letter case"},
	} {
		e.DNS.Set("example.org", c.records...)
		claim := e.verify(e.owner, "example.org")
		require.Equal(t, api.ClaimUnproven, claim.State)
		require.Equal(t, c.code, claim.Problem.Code, c.records)
		require.Contains(t, claim.Problem.Detail, c.detail)
	}
	e.DNS.Break("example.org")
	require.Equal(t, api.Unreachable, e.verify(e.owner, "example.org").Problem.Code)
	require.Empty(t, e.terms("https://example.org").Scope)

	e.DNS.Set("example.org", "v=spf1 -all", fmt.Sprintf(`"Wayfare-Site  Wallet=%s Market=%s/"`, wallet, e.URL))
	require.Equal(t, api.ClaimProven, e.verify(e.owner, "example.org").State)
}

func TestClaimByFileCoversItsOwnOriginOnly(t *testing.T) {
	t.Parallel()
	e := newSiteMarket(t)
	line := e.ProofLine(e.owner)
	file := func(text string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, text) }
	}
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(line + "\r\n")
	require.NoError(t, err)
	moved := http.NewServeMux()
	moved.Handle(api.ProofPath, http.RedirectHandler("/proof", http.StatusFound))
	moved.Handle("/proof", file(line))
	for _, handle := range []http.HandlerFunc{file(line), file("\ufeff" + line), file("# Our proof\r\r" + line + " \r"),
		file(wide), moved.ServeHTTP} {
		origin := serveForTest(t, handle)
		e.ClaimSite(e.owner, origin, 3000)
		require.Equal(t, usdc.Amount(3000), e.terms(origin).Fee)
		require.Zero(t, e.terms(strings.Replace(origin, "http:", "https:", 1)).Fee)
	}

	elsewhere := serveForTest(t, func(http.ResponseWriter, *http.Request) { t.Error("another origin was asked") })
	for detail, handle := range map[string]http.HandlerFunc{
		"redirects to another origin": http.RedirectHandler(elsewhere+api.ProofPath, http.StatusFound).ServeHTTP,
		"more than 3 times":           http.RedirectHandler(api.ProofPath, http.StatusFound).ServeHTTP,
		"answered 404":                http.NotFound,
		"answered 500": func(w http.ResponseWriter, _ *http.Request) {
			http.Error(w, line, http.StatusInternalServerError)
		},
		"larger than": file(line + strings.Repeat("\n", 1<<20)),
	} {
		claim := e.verify(e.owner, serveForTest(t, handle))
		require.Equal(t, api.ClaimUnproven, claim.State)
		require.Contains(t, claim.Problem.Detail, detail)
	}

	config := e.Config
	config.PublicURL = "https://market.example"
	claim, err := e.Replica(config).Sites.Verify(t.Context(), e.owner.Address, elsewhere)
	require.NoError(t, err)
	require.Contains(t, claim.Problem.Detail, "private address")
}

func TestClaimIsCheckedDailyAndItsFeeStopsWhenItLapses(t *testing.T) {
	t.Parallel()
	e := newSiteMarket(t)
	_, err := e.owner.AsSiteOwner().SetDelisted(t.Context(), ownedSite, true)
	require.NoError(t, err)
	e.DNS.Set(ownedSite)
	require.Equal(t, usdc.Amount(2000), e.after(23).Fee, "no check is due")
	lapsed := e.after(1)
	require.Zero(t, lapsed.Fee)
	require.Empty(t, lapsed.Wallet)
	require.True(t, lapsed.Delisted)
	_, err = e.owner.AsSiteOwner().SetDelisted(t.Context(), ownedSite, false)
	requireSiteRefusal(t, err, "forbidden", "lapsed")

	e.DNS.Set(ownedSite, e.ProofLine(e.owner))
	require.Equal(t, usdc.Amount(2000), e.after(24).Fee)
	e.DNS.Break(ownedSite)
	require.Equal(t, usdc.Amount(2000), e.after(71).Fee, "an outage is not a removal")
	require.Zero(t, e.after(1).Fee)
}

func TestClaimChangesWalletOnlyAfterItsProofHasStoodFor48Hours(t *testing.T) {
	t.Parallel()
	e, ctx := newSiteMarket(t), t.Context()
	next := e.Buyer(0)
	publishBoth := func() {
		e.DNS.Set(ownedSite, e.ProofLine(e.owner), e.ProofLine(next))
		require.Equal(t, api.ClaimWaiting, e.verify(next, ownedSite).State)
	}
	require.Equal(t, api.OtherWallet, e.verify(next, ownedSite).Problem.Code)
	_, err := next.AsSiteOwner().SetDelisted(ctx, ownedSite, true)
	requireSiteRefusal(t, err, "forbidden", "unproven")
	publishBoth()
	_, err = next.AsSiteOwner().SetSiteFee(ctx, api.SiteFeeChange{Scope: ownedSite, Fee: new(usdc.Cent)})
	requireSiteRefusal(t, err, "forbidden", "wait")
	held, err := e.owner.AsSiteOwner().Claims(ctx)
	require.NoError(t, err)
	require.Equal(t, next.Address.String(), held.Claims[0].Change.Wallet)
	require.WithinDuration(t, e.Now().Add(48*time.Hour), held.Claims[0].Change.At, time.Minute)

	e.after(47)
	e.DNS.Set(ownedSite, e.ProofLine(e.owner))
	require.Equal(t, e.owner.Address.String(), e.after(1).Wallet, "the holder removed the line in time")

	publishBoth()
	require.Equal(t, e.owner.Address.String(), e.after(47).Wallet, "the wait began again")
	publishBoth()
	terms := e.after(1)
	require.Equal(t, next.Address.String(), terms.Wallet)
	require.Equal(t, usdc.Amount(2000), terms.Fee)
	require.Equal(t, api.ClaimWaiting, e.verify(e.owner, ownedSite).State, "the old wallet is now the one that waits")
}

// A cannedFile is a transport that answers every request itself, with its text.
type cannedFile string

func (f cannedFile) RoundTrip(*http.Request) (*http.Response, error) {
	answer := httptest.NewRecorder()
	_, _ = answer.WriteString(string(f))
	return answer.Result(), nil
}

func TestClaimOfADomainOutranksAnOriginsAfterTheWait(t *testing.T) {
	t.Parallel()
	m := testmarket.New(t)
	e, tenant := siteMarket{m, t, m.Buyer(0)}, m.Buyer(0)
	m.Sites.Transport = cannedFile(m.ProofLine(tenant))
	m.ClaimSite(tenant, "https://SHOP.example.com:443/", 5000)
	require.Equal(t, usdc.Amount(5000), e.terms("https://shop.example.com.").Fee)
	require.Zero(t, e.terms("https://example.com").Fee)

	m.DNS.Set(ownedSite, m.ProofLine(e.owner))
	require.Equal(t, api.ClaimWaiting, e.verify(e.owner, ownedSite).State)
	require.Equal(t, e.owner.Address.String(), e.verify(tenant, ownedOrigin).Change.Wallet)
	require.Equal(t, tenant.Address.String(), e.after(47).Wallet)
	require.Equal(t, e.owner.Address.String(), e.after(1).Wallet)
	require.True(t, e.verify(tenant, ownedOrigin).Outranked)

	m.DNS.Set(ownedSite)
	require.Equal(t, tenant.Address.String(), e.after(24).Wallet)
	m.DNS.Set(ownedSite, m.ProofLine(e.owner))
	require.Equal(t, api.ClaimWaiting, e.verify(e.owner, ownedSite).State, "a proof that returns waits too")
	require.Equal(t, e.owner.Address.String(), e.after(48).Wallet)

	stranger := m.Buyer(0)
	m.Sites.Transport = cannedFile(m.ProofLine(stranger))
	require.Equal(t, api.ClaimWaiting, e.verify(stranger, "https://blog.example.com").State)
	require.Equal(t, stranger.Address.String(), e.verify(e.owner, ownedSite).Change.Wallet)
}

func TestClaimIsCheckedHoweverBusyItsSiteIsKeptAndForgottenLongAfterItLapses(t *testing.T) {
	t.Parallel()
	e := newSiteMarket(t)
	_, err := e.DB.Exec(t.Context(), `INSERT INTO paces SELECT unnest($1::text[]), now() + interval '1 hour'`,
		[]string{ownedSite, "verify " + ownedSite})
	require.NoError(t, err)
	e.DNS.Set(ownedSite)
	require.Empty(t, e.after(24).Wallet)
	require.Equal(t, api.ClaimLapsed, e.verify(e.owner, ownedSite).State)
	e.after(90 * 24)
	require.Equal(t, api.ClaimUnproven, e.verify(e.owner, ownedSite).State)
}
