// Package webtest serves the console of a real market to tests, over HTTP and in Chromium.
package webtest

import (
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"testing"

	"github.com/PuerkitoBio/goquery"
	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace"
	"github.com/wayfare-market/wayfare/marketplace/auth"
	"github.com/wayfare-market/wayfare/marketplace/policy"
	"github.com/wayfare-market/wayfare/replica"
	"github.com/wayfare-market/wayfare/web/internal/ui"
)

// Hostile is text that must stay text, in a page and in a spreadsheet.
const Hostile = `=1+1 <img src=x onerror=alert(1)> "quoted" </td>`

// A Console is a market with its console, whose policy is stored.
type Console struct {
	*testmarket.Market
	t testing.TB
}

// New starts an empty market with its console.
func New(t testing.TB, options ...func(*marketplace.Config)) *Console {
	t.Helper()
	stored := func(c *marketplace.Config) {
		store := policy.NewStore(c.DB, c.Now)
		require.NoError(t, store.Seed(t.Context(), testmarket.Policy()))
		c.Policy = store
	}
	m := testmarket.New(t, append([]func(*marketplace.Config){stored}, options...)...)
	m.Handle(replica.Console(m.Market))
	return &Console{m, t}
}

// Admin returns a new wallet that has the role.
func (c *Console) Admin() *testmarket.Buyer {
	c.t.Helper()
	admin := c.Buyer(usdc.Dollar)
	require.NoError(c.t, c.Admins.Grant(c.t.Context(), admin.Address, testmarket.Operator))
	return admin
}

// A Client uses the console as a browser without scripts does. It follows no redirect.
type Client struct {
	*Console
	http  *http.Client
	token string
}

// As signs in as wallet, which is nil for a guest.
func (c *Console) As(wallet *testmarket.Buyer) *Client {
	c.t.Helper()
	jar, err := cookiejar.New(nil)
	require.NoError(c.t, err)
	client := &Client{Console: c, http: &http.Client{Jar: jar,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}}
	if wallet != nil {
		_, token, _ := strings.Cut(c.link(wallet), "token=")
		require.Equal(c.t, http.StatusSeeOther, client.Post(auth.LinkPath, "token", token).Status)
		client.token = client.Get("/sign-in").Find("[name="+ui.TokenField+"]").AttrOr("value", "")
	}
	return client
}

func (c *Console) link(wallet *testmarket.Buyer) string {
	link, err := wallet.ConsoleLink(c.t.Context())
	require.NoError(c.t, err)
	return link.URL
}

// A Reply is a response that has been read.
type Reply struct {
	*goquery.Document
	Status int
	Header http.Header
	Body   string
}

// Main is the text of the page's <main>, with single spaces.
func (r Reply) Main() string {
	spaced, _ := goquery.NewDocumentFromReader(strings.NewReader(strings.ReplaceAll(r.Body, "<", " <")))
	return words.Squeeze(spaced.Find("main").Text())
}

// Get asks for a page.
func (c *Client) Get(path string) Reply { return c.Send(http.MethodGet, path, nil, nil) }

// Post sends pairs of a name and a value, with the session's token unless they have one.
func (c *Client) Post(path string, pairs ...string) Reply {
	form := url.Values{ui.TokenField: {c.token}}
	for i := 1; i < len(pairs); i += 2 {
		form.Set(pairs[i-1], pairs[i])
	}
	return c.Send(http.MethodPost, path, form, nil)
}

// Send makes any request.
func (c *Client) Send(method, path string, form url.Values, header map[string]string) Reply {
	c.t.Helper()
	request, err := http.NewRequestWithContext(c.t.Context(), method, c.URL+path, strings.NewReader(form.Encode()))
	require.NoError(c.t, err)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for name, value := range header {
		request.Header.Set(name, value)
	}
	response, err := c.http.Do(request)
	require.NoError(c.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(c.t, err)
	document, err := goquery.NewDocumentFromReader(strings.NewReader(string(body)))
	require.NoError(c.t, err)
	return Reply{document, response.StatusCode, response.Header, string(body)}
}
