package signin_test

import (
	"crypto/ed25519"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/web/internal/ui"
	"github.com/wayfare-market/wayfare/web/internal/webtest"
	"github.com/wayfare-market/wayfare/x402/solana"
)

func isSignedIn(c *webtest.Client) bool { return strings.Contains(c.Get("/sign-in").Body, "Sign out") }

func TestALinkSignsInOnceAndOnlyWhenConfirmed(t *testing.T) {
	t.Parallel()
	c := webtest.New(t)
	wallet, first, second := c.Buyer(0), c.As(nil), c.As(nil)
	token := func() string {
		link, err := wallet.ConsoleLink(t.Context())
		require.NoError(t, err)
		require.Contains(t, first.Get(strings.TrimPrefix(link.URL, c.URL)).Main(), wallet.Address.String())
		return link.URL[strings.Index(link.URL, "=")+1:]
	}
	used := token()
	require.False(t, isSignedIn(first))
	reply := first.Post("/sign-in/link", "token", used, "next", "//elsewhere.example")
	require.Equal(t, "/account", reply.Header.Get("Location"))
	require.Contains(t, reply.Header.Get("Set-Cookie"), "HttpOnly; SameSite=Lax")
	require.True(t, isSignedIn(first))
	require.Equal(t, http.StatusNotFound, second.Post("/sign-in/link", "token", used).Status)

	stale := token()
	c.Wait(11 * time.Minute)
	require.Equal(t, http.StatusNotFound, second.Post("/sign-in/link", "token", stale).Status)
	require.False(t, isSignedIn(second))
	c.Wait(12 * time.Hour)
	require.False(t, isSignedIn(first))
}

func TestOneSignedRequestGetsOneLinkEvenAfterItIsUsed(t *testing.T) {
	t.Parallel()
	c := webtest.New(t)
	signed := c.Signature(c.Buyer(0), "/v1/console-links", "")
	var link api.ConsoleLink
	require.NoError(t, json.Unmarshal([]byte(c.Post("/v1/console-links", "", signed).Body), &link))
	_, token, _ := strings.Cut(link.URL, "token=")
	require.Equal(t, http.StatusSeeOther, c.As(nil).Post("/sign-in/link", "token", token).Status)
	require.Equal(t, http.StatusConflict, c.Post("/v1/console-links", "", signed).Status)
}

func TestASignatureSignsInOnlyItsWalletOnceAndWhileFresh(t *testing.T) {
	t.Parallel()
	c := webtest.New(t)
	key := solana.NewKey()
	status := func(signer solana.Key, nonce string) int {
		signature, err := signer.Sign(t.Context(), []byte(c.Sessions.Message(key.Address().String(), nonce)))
		require.NoError(t, err)
		return c.As(nil).Post("/sign-in", "wallet", key.Address().String(), "nonce", nonce, "signature",
			base64.StdEncoding.EncodeToString(signature)).Status
	}
	nonce, stale := c.Sessions.Challenge(), c.Sessions.Challenge()
	require.Equal(t, http.StatusForbidden, status(solana.NewKey(), nonce))
	require.Equal(t, http.StatusBadRequest, status(key, "9"+nonce[1:]))
	require.Equal(t, http.StatusSeeOther, status(key, nonce))
	require.Equal(t, http.StatusConflict, status(key, nonce))
	c.Wait(11 * time.Minute)
	require.Equal(t, http.StatusBadRequest, status(key, stale))
}

func TestAFormNeedsItsSessionsTokenAndThisOrigin(t *testing.T) {
	t.Parallel()
	c := webtest.New(t)
	person, other := c.As(c.Buyer(0)), c.As(c.Buyer(0))
	tokenOf := func(c *webtest.Client) string {
		return c.Get("/sign-in").Find("[name="+ui.TokenField+"]").AttrOr("value", "")
	}
	require.Equal(t, http.StatusForbidden, person.Post("/sign-out", ui.TokenField, "").Status)
	require.Equal(t, http.StatusForbidden, person.Post("/sign-out", ui.TokenField, tokenOf(other)).Status)
	own := url.Values{ui.TokenField: {tokenOf(person)}}
	require.Equal(t, http.StatusForbidden,
		person.Send(http.MethodPost, "/sign-out", own, map[string]string{"Sec-Fetch-Site": "same-site"}).Status)
	require.True(t, isSignedIn(person))
	require.Equal(t, http.StatusSeeOther, person.Post("/sign-out").Status)
	require.False(t, isSignedIn(person))
}

// browserWallet registers as an extension does, and signs with the browser's own Ed25519.
const browserWallet = `addEventListener('wallet-standard:app-ready', ({detail}) => detail.register({name: 'Test wallet', features: {
	'standard:connect': {connect: async () => ({accounts: [{address: %q}]})},
	'solana:signMessage': {signMessage: async ({message}) => [{signature: new Uint8Array(
		await crypto.subtle.sign('Ed25519', await crypto.subtle.importKey('jwk', %s, 'Ed25519', false, ['sign']), message))}]},
}}))`

func TestABrowserWalletSignsInAndTheThemeIsKept(t *testing.T) {
	t.Parallel()
	c, key := webtest.New(t), solana.NewKey()
	encode := base64.RawURLEncoding.EncodeToString
	jwk, err := json.Marshal(map[string]string{"kty": "OKP", "crv": "Ed25519", "d": encode(ed25519.PrivateKey(key).Seed()),
		"x": encode(key.Address().Bytes())})
	require.NoError(t, err)
	tab := c.Browser(nil)
	tab.Page.MustEvalOnNewDocument(fmt.Sprintf(browserWallet, key.Address(), jwk))
	tab.Go("/sign-in?next=/sign-in")
	tab.Audit("sign-in")
	tab.Press("Test wallet")
	tab.SeeElement(`header [title="` + key.Address().String() + `"]`)
	tab.Press("Dark")
	tab.SeeElement(`html[data-theme=dark]`)
	tab.Page.MustNavigate(c.URL + "/nowhere")
	tab.SeeRefusal("There is no page at this address.")
	tab.Audit("not-found")
}
