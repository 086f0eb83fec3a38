package classify

import (
	"encoding/base64"
	"encoding/json"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/learn/trace"
)

// providers are matched against a sign-on request's host and path. Hosted ones
// are known by their domain, and self-hosted ones by their protocol's paths.
var providers = []struct {
	name    string
	address func() *regexp.Regexp
}{
	{"google", hosted(`accounts\.google\.com|oauth2\.googleapis\.com`)},
	{"firebase", hosted(`(identitytoolkit|securetoken)\.google(apis)?\.com`)},
	{"microsoft", hosted(`microsoftonline\.com|login\.live\.com|b2clogin\.com|sts\.windows\.net`)},
	{"apple", hosted(`appleid\.apple\.com`)},
	{"github", hosted(`github\.com`)},
	{"gitlab", hosted(`gitlab\.com`)},
	{"facebook", hosted(`facebook\.com`)},
	{"linkedin", hosted(`linkedin\.com`)},
	{"x", hosted(`twitter\.com|x\.com`)},
	{"discord", hosted(`discord\.com`)},
	{"slack", hosted(`slack\.com`)},
	{"atlassian", hosted(`(auth|id)\.atlassian\.com`)},
	{"salesforce", hosted(`salesforce\.com`)},
	{"okta", hosted(`okta(preview|-emea)?\.com`)},
	{"auth0", hosted(`auth0\.com`)},
	{"onelogin", hosted(`onelogin\.com`)},
	{"cognito", hosted(`amazoncognito\.com|cognito-idp\.[\w-]+\.amazonaws\.com`)},
	{"ping", lazyregexp.New(`^([^/]+\.)?pingone\.(com|eu)/|/as/(authorization|token)\.oauth2$`)},
	{"keycloak", lazyregexp.New(`/realms/[^/]+(/protocol/|$)`)},
	{"authentik", lazyregexp.New(`/application/(o|saml)/`)},
	{"authelia", lazyregexp.New(`/api/oidc/(authorization|token)$`)},
	{"adfs", lazyregexp.New(`/adfs/(ls|oauth2)`)},
	{"shibboleth", lazyregexp.New(`/idp/profile/`)},
	{"cas", lazyregexp.New(`/cas/login$`)},
	{"dex", lazyregexp.New(`/dex/(auth|token)`)},
	{"zitadel", lazyregexp.New(`/oauth/v2/authorize$`)},
	{"identityserver", lazyregexp.New(`^[^/]+/connect/(authorize|token)$`)},
}

func hosted(domains string) func() *regexp.Regexp {
	return lazyregexp.New(`^([^/]+\.)?(` + domains + `)/`)
}

func providerOf(u *url.URL) string {
	address := strings.ToLower(u.Hostname()) + "/" + strings.TrimPrefix(u.Path, "/")
	for _, provider := range providers {
		if provider.address().MatchString(address) {
			return provider.name
		}
	}
	return ""
}

// findSignOn looks through every exchange, since a provider is mostly a third party.
func (a *Access) findSignOn(exchanges []trace.Exchange) (began time.Time, found bool) {
	for _, x := range exchanges {
		u, err := url.Parse(x.URL)
		if err != nil {
			continue
		}
		query := u.Query()
		body := string(x.RequestBody[:min(len(x.RequestBody), 4096)])
		authorizes := query.Has("client_id") &&
			(query.Has("response_type") || query.Has("redirect_uri") || strings.HasSuffix(u.Path, "/authorize"))
		federates := query.Has("SAMLRequest") || strings.HasPrefix(body, "SAMLRequest=") ||
			query.Has("service") && strings.HasSuffix(u.Path, "/cas/login")
		grants := x.Method == http.MethodPost && strings.Contains(body, "grant_type")
		a.OAuth = a.OAuth || authorizes || grants
		if (authorizes || federates) && !found {
			began, found = x.Started, true
		}
		if a.Provider == "" && (authorizes || federates || grants) {
			a.Provider = providerOf(u)
		}
		if a.Provider == "" {
			a.Provider = issuerOf(x.RequestHeader.Get("Authorization"))
			a.OAuth = a.OAuth || a.Provider != ""
		}
	}
	return began, found
}

// issuerOf names the provider of a JWT, for a recording that began after the sign-on.
func issuerOf(header string) string {
	parts := strings.Split(header, ".")
	if len(parts) != 3 {
		return ""
	}
	var claims struct {
		Issuer string `json:"iss"`
	}
	payload, err := base64.RawURLEncoding.DecodeString(parts[1])
	if err != nil || json.Unmarshal(payload, &claims) != nil {
		return ""
	}
	issuer, err := url.Parse(claims.Issuer)
	if err != nil {
		return ""
	}
	return providerOf(issuer)
}

// dropSignOn forgets the calls of a sign-on, which takes a browser and often a
// person. The recording then reads as one that began signed in.
func (a *Access) dropSignOn(t *decode.Example, began time.Time) {
	ends := false
	drop := map[*decode.Call]bool{}
	for _, c := range t.Calls {
		returns := c.Has("code") && (c.Has("state") || c.Has("grant_type") || c.Redirected) || c.Has("SAMLResponse") || c.Has("id_token") ||
			c.Has("ticket") && c.Redirected
		starts := c.Has("client_id") && c.Has("redirect_uri") || c.Has("SAMLRequest")
		ends, drop[c] = ends || returns, (returns || starts) && !c.Started.Before(began)
	}
	if l := t.Login; l != nil && ends && !l.Call.Started.Before(began) {
		drop[l.Call], t.Login = true, nil
	}
	for c, dropped := range drop {
		for _, name := range c.Sets {
			a.Unobtainable[name] = a.Unobtainable[name] || dropped
		}
	}
	t.SetCalls(slices.DeleteFunc(t.Calls, func(c *decode.Call) bool { return drop[c] }))
}
