package api

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"time"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/x402/wallet"
)

// SiteTerms are what the owner of an origin asks of agents.
type SiteTerms struct {
	Origin string `json:"origin"`
	Site   string `json:"site"`
	// Scope is what the claim covers: a whole site, such as example.com, or one origin. It is empty if nobody has claimed the origin.
	Scope string `json:"scope,omitempty"`
	// Wallet is the only one that may be paid. It is empty, and there is no fee, unless a proof stands.
	Wallet string `json:"wallet,omitempty"`
	// Fee is for each successful run of a skill that SkillFees does not name. A zero in SkillFees makes that skill free.
	Fee       usdc.Amount            `json:"fee"`
	SkillFees map[string]usdc.Amount `json:"skill_fees"`
	Delisted  bool                   `json:"delisted"`
	// ProbeKey is the public key, in base58, by which the market signs its own requests to sites.
	ProbeKey string `json:"probe_key"`
}

// FeeOf returns the fee for one successful run of a skill.
func (t SiteTerms) FeeOf(skillID string) usdc.Amount {
	if fee, own := t.SkillFees[skillID]; own {
		return fee
	}
	return t.Fee
}

// TermsOrigin returns the origin whose terms apply to s: the one that gives its outcome.
func TermsOrigin(s *skill.Skill) string { return s.Steps[len(s.Steps)-1].Origin }

// SiteTerms returns an origin's terms. It is free, and needs no wallet.
func (c Client) SiteTerms(ctx context.Context, origin string) (SiteTerms, error) {
	return browse[SiteTerms](ctx, c, "/v1/site-terms?origin="+url.QueryEscape(origin))
}

// The codes by which the market refuses a site fee for good.
const (
	// AlreadyPaid means that the payer has paid for this run before.
	AlreadyPaid = "already_paid"
	// NotOwed means that the fee was dropped, or that the payee is no longer the proven wallet.
	NotOwed = "not_owed"
)

// A SiteFeeRequest pays a site's owner for one successful run.
type SiteFeeRequest struct {
	// Payer is the wallet that pays. PaySiteFee fills it in.
	Payer string `json:"payer"`
	// Run is the payer's name for the run: 16 to 64 letters, digits, hyphens or underscores. It is paid once, ever.
	Run string `json:"run"`
	// Skill need not be listed.
	Skill  string `json:"skill"`
	Origin string `json:"origin"`
	// Payee and Fee are from the terms that the run was made under. A fee that has been lowered since is paid instead.
	Payee string      `json:"payee"`
	Fee   usdc.Amount `json:"fee"`
}

// A PaidSiteFee is the market's record of a run's fee.
type PaidSiteFee struct {
	Run    string      `json:"run"`
	Skill  string      `json:"skill"`
	Payee  string      `json:"payee"`
	Amount usdc.Amount `json:"amount"`
	PaidAt time.Time   `json:"paid_at"`
}

// PaySiteFee pays for a run, or returns what was paid for it before. A *Problem whose
// code is NotOwed means that nothing was paid for the run, and that nothing is due.
func (c Client) PaySiteFee(ctx context.Context, request SiteFeeRequest) (PaidSiteFee, wallet.Receipt, error) {
	request.Payer = c.Wallet.Address()
	paid, receipt, err := buy[PaidSiteFee](ctx, c, "/v1/site-fees", request, request.Fee)
	if problem, ok := errors.AsType[*Problem](err); ok && problem.Code == AlreadyPaid || err == nil && receipt.State == wallet.Credited {
		paid, err = signed[PaidSiteFee](ctx, c, http.MethodGet, "/v1/site-fees/"+url.PathEscape(request.Run), nil)
	}
	return paid, receipt, err
}
