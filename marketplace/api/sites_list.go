package api

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"net"
	"net/url"
	"strings"

	"golang.org/x/net/idna"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/skill"
)

// A TermsList holds the terms of every claimed site. Every caller gets the same list,
// so fetching it does not tell the market which site the caller is about to use.
type TermsList struct {
	// Tag changes whenever the list does.
	Tag string `json:"tag"`
	// Unchanged is set, and Claims is left out, if the caller gave the current Tag.
	Unchanged bool `json:"unchanged,omitempty"`
	// Claims are keyed by the ScopeKey of a site or an origin.
	Claims map[string]ClaimTerms `json:"claims,omitempty"`
}

// ClaimTerms are what one claim asks. A claim whose proof has lapsed has no wallet and no fees.
type ClaimTerms struct {
	Wallet    string                 `json:"wallet,omitempty"`
	Fee       usdc.Amount            `json:"fee,omitempty"`
	SkillFees map[string]usdc.Amount `json:"skill_fees,omitempty"`
	Delisted  bool                   `json:"delisted,omitempty"`
}

// ScopeKey is the first 12 bytes of a scope's SHA-256, in base64url. It keeps
// the list short, and keeps it from being a directory of the owners' hosts.
func ScopeKey(scope string) string {
	hash := sha256.Sum256([]byte(scope))
	return base64.RawURLEncoding.EncodeToString(hash[:12])
}

// Of returns an origin's terms as Client.SiteTerms would, but without the probe key.
func (l TermsList) Of(origin string) SiteTerms {
	terms := SiteTerms{Origin: CanonicalOrigin(origin)}
	terms.Site, _ = skill.SiteOf(terms.Origin) // An invalid origin gives no site, and so matches no claim.
	// A proven claim outranks a lapsed one, and a claim of the whole site outranks a claim of one origin.
	for _, proven := range []bool{true, false} {
		for _, scope := range []string{terms.Site, terms.Origin} {
			if claim, found := l.Claims[ScopeKey(scope)]; found && (claim.Wallet != "") == proven {
				terms.Scope, terms.Wallet, terms.Delisted = scope, claim.Wallet, claim.Delisted
				terms.Fee, terms.SkillFees = claim.Fee, claim.SkillFees
				return terms
			}
		}
	}
	return terms
}

// CanonicalOrigin spells an origin as claims do, so that another spelling of it does not escape its terms.
func CanonicalOrigin(origin string) string {
	u, err := url.Parse(origin)
	if err != nil {
		return origin
	}
	host := strings.TrimSuffix(u.Hostname(), ".")
	if ascii, err := idna.Lookup.ToASCII(host); err == nil {
		host = ascii
	}
	spelled, err := skill.OriginOf(u.Scheme + "://" + net.JoinHostPort(host, strings.TrimLeft(u.Port(), "0")))
	if err != nil {
		return origin
	}
	return spelled
}

// maxTermsListBytes is room for about half a million claims.
const maxTermsListBytes = 64 << 20

// TermsList returns the terms of all sites. It is free, and needs no wallet.
// known is the caller's last copy, which may be zero, and is returned if it is still current.
func (c Client) TermsList(ctx context.Context, known TermsList) (TermsList, error) {
	list, err := browseUpTo[TermsList](ctx, c, "/v1/site-terms/all?tag="+url.QueryEscape(known.Tag), maxTermsListBytes)
	if list.Unchanged {
		return known, err
	}
	return list, err
}
