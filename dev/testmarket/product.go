package testmarket

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/skill/identity"
	"github.com/wayfare-market/wayfare/skill/product"
)

// An Installation is a small site that runs a product, and searches its own stock.
type Installation struct {
	// Origin and Prefix are where it is served.
	Origin, Prefix string
	// Changed makes the search answer in another shape, as after a breaking release.
	Changed atomic.Bool

	m     *Market
	head  string
	proof atomic.Value
}

// ProductHead returns the head of a made-up product's pages.
func ProductHead(name, version, prefix string) string {
	return fmt.Sprintf(`<meta name="generator" content="%[1]s %[2]s">
		<link rel="stylesheet" href="%[3]s/static/css/%[4]s-theme.css"><script src="%[3]s/static/js/%[4]s-core.js"></script>`,
		name, version, prefix, strings.ToLower(name))
}

// Install starts a site whose pages have this head. Each item of its stock has the owner's name in it.
func (m *Market) Install(head, prefix, owner string) *Installation {
	in := &Installation{Prefix: prefix, m: m, head: head}
	mux := http.NewServeMux()
	mux.HandleFunc(prefix+"/", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		fmt.Fprint(w, in.page())
	})
	mux.HandleFunc(api.ProofPath, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, in.proof.Load()) })
	mux.HandleFunc("/account", serveAccount)
	mux.HandleFunc("/robots.txt", http.NotFound)
	mux.HandleFunc(prefix+"/stock", func(w http.ResponseWriter, r *http.Request) {
		found, key := []map[string]string{}, "name"
		if in.Changed.Load() {
			key = "label"
		}
		for _, name := range []string{"rope", "rope ladder", "lamp"} {
			if strings.Contains(name, r.URL.Query().Get("q")) {
				found = append(found, map[string]string{key: name + " of " + owner})
			}
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(found)
	})
	site := httptest.NewServer(mux)
	m.t.Cleanup(site.Close)
	in.Origin = site.URL
	return in
}

func (in *Installation) page() string {
	return fmt.Sprintf(`<!doctype html><html><head>%s</head><body>
		<form role="search" action="%s/stock"><input name="q"></form></body></html>`, in.head, in.Prefix)
}

// Own proves a new wallet's claim on an installation.
func (m *Market) Own(in *Installation) *Buyer {
	owner := m.Buyer(0)
	in.proof.Store(m.ProofLine(owner))
	m.ClaimSite(owner, in.Origin, 0)
	return owner
}

// OfferGround has an installation's owner offer it as a proving ground.
func (m *Market) OfferGround(in *Installation) {
	_, err := m.Own(in).AsSiteOwner().OfferGround(m.t.Context(), api.GroundOffer{
		Origin: in.Origin, SignIn: api.GroundSignIn{Kind: "basic", Path: "/account"},
		Logins: []api.GroundLogin{{Username: "first", Password: "first" + passwordEnd}, {Username: "second", Password: "second" + passwordEnd}},
	})
	require.NoError(m.t, err)
}

// VouchFor makes an installation a proving ground that an admin vouches for.
func (m *Market) VouchFor(in *Installation) {
	m.OfferGround(in)
	require.NoError(m.t, m.Grounds.Vouch(m.t.Context(), in.Origin, Operator))
}

// An account's password is its name and this.
const passwordEnd = "-throwaway-4711"

func serveAccount(w http.ResponseWriter, r *http.Request) {
	if name, password, _ := r.BasicAuth(); password != name+passwordEnd {
		w.WriteHeader(http.StatusUnauthorized)
	}
}

// Skill returns the search of its stock, with the fingerprint that learning would give it.
func (in *Installation) Skill(description string) *skill.Skill {
	front, err := url.Parse(in.Origin + in.Prefix + "/")
	require.NoError(in.m.t, err)
	s := in.m.stockSkill(description, in.Origin, in.Prefix)
	s.Product = product.Propose(extract.NewDoc(front, http.StatusOK, http.Header{"Content-Type": {"text/html"}}, []byte(in.page())))
	s.Relabel()
	s.ID = identity.Derive(s)
	return s
}
