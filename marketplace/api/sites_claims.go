package api

import (
	"context"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/wayfare-market/wayfare/ledger/usdc"
)

// A ClaimState says how far a wallet has come in claiming a site or an origin.
type ClaimState string

// The states of a claim.
const (
	// ClaimUnproven has no proof, so the wallet cannot set terms.
	ClaimUnproven ClaimState = "unproven"
	// ClaimWaiting has a proof, and takes over from another wallet when its wait is over.
	ClaimWaiting ClaimState = "waiting"
	// ClaimProven sets the terms, and is paid.
	ClaimProven ClaimState = "proven"
	// ClaimLapsed has lost its proof. Its fees are stopped, and a delisting stays.
	ClaimLapsed ClaimState = "lapsed"
)

// A ProofLack is the kind of fault that a check of a proof found.
type ProofLack string

// What a proof can lack.
const (
	NoRecord    ProofLack = "no_record"
	WrongForm   ProofLack = "wrong_form"
	OtherMarket ProofLack = "other_market"
	OtherWallet ProofLack = "other_wallet"
	// Unreachable means that the market could not look, so the proof may still be there.
	Unreachable ProofLack = "unreachable"
)

// A ProofProblem is why a check did not find a wallet's proof.
type ProofProblem struct {
	Code   ProofLack `json:"code"`
	Detail string    `json:"detail"`
}

// A Proof is the line that an owner publishes, and where.
type Proof struct {
	// Method is "dns" or "file".
	Method string `json:"method"`
	// Location is the name of the TXT record, or the URL of the file.
	Location string `json:"location"`
	Line     string `json:"line"`
}

// A WalletChange is a wallet that will take over, unless its proof is removed first.
type WalletChange struct {
	Wallet string    `json:"wallet"`
	At     time.Time `json:"at"`
}

// A Claim is a scope as one wallet may see it. Only its holder sees the terms and the times.
type Claim struct {
	Scope   string        `json:"scope"`
	Site    string        `json:"site"`
	State   ClaimState    `json:"state"`
	Proof   Proof         `json:"proof"`
	Problem *ProofProblem `json:"problem,omitempty"`
	Change  *WalletChange `json:"change,omitempty"`
	// Outranked means that a claim of the whole site sets this origin's terms.
	Outranked   bool                   `json:"outranked"`
	Fee         usdc.Amount            `json:"fee"`
	SkillFees   map[string]usdc.Amount `json:"skill_fees"`
	Delisted    bool                   `json:"delisted"`
	CheckedAt   *time.Time             `json:"checked_at,omitempty"`
	NextCheckAt *time.Time             `json:"next_check_at,omitempty"`
}

// Claims are those that a wallet holds or waits for, by scope.
type Claims struct {
	Claims []Claim `json:"claims"`
}

// A ClaimRequest names a scope: a registrable domain, which DNS proves, or an origin, which a file proves.
type ClaimRequest struct {
	Scope string `json:"scope"`
}

// A SiteFeeChange sets the fee of a scope, or of one skill in it.
type SiteFeeChange struct {
	Scope string `json:"scope"`
	Skill string `json:"skill,omitempty"`
	// Fee is zero for none. Null gives a skill the scope's fee again.
	Fee *usdc.Amount `json:"fee"`
}

// A Delisting takes a scope's skills out of the market, or puts them back.
type Delisting struct {
	Scope    string `json:"scope"`
	Delisted *bool  `json:"delisted"`
}

// Takings are the runs that were paid for through the market, and what they paid.
type Takings struct {
	Runs   int64       `json:"runs"`
	Income usdc.Amount `json:"income"`
}

// DayTakings are those of one UTC day.
type DayTakings struct {
	Day string `json:"day"`
	Takings
}

// SkillTakings are those of one skill. Name is empty if the skill is not listed.
type SkillTakings struct {
	Skill string `json:"skill"`
	Name  string `json:"name"`
	Takings
}

// SiteIncome is what a wallet was paid for a scope over some days.
type SiteIncome struct {
	Takings
	// Days are newest first, and Skills are the 200 that paid most. Neither has one that paid nothing.
	Days   []DayTakings   `json:"days"`
	Skills []SkillTakings `json:"skills"`
}

// A SiteOwnerClient makes the calls of a wallet that owns a site, or sets out to prove that it does.
type SiteOwnerClient struct{ client Client }

// AsSiteOwner returns a site owner's calls, for the same wallet and market.
func (c Client) AsSiteOwner() SiteOwnerClient { return SiteOwnerClient{c} }

// Claim returns the state of the wallet's claim, and the proof to publish. It does not look for that proof.
func (o SiteOwnerClient) Claim(ctx context.Context, scope string) (Claim, error) {
	return signed[Claim](ctx, o.client, http.MethodGet, "/v1/claim?scope="+url.QueryEscape(scope), nil)
}

// Claims lists the wallet's claims.
func (o SiteOwnerClient) Claims(ctx context.Context) (Claims, error) {
	return signed[Claims](ctx, o.client, http.MethodGet, "/v1/claims", nil)
}

// VerifyClaim has the market look for the wallet's proof now. A proof that fails is a Claim with a Problem, and no error.
func (o SiteOwnerClient) VerifyClaim(ctx context.Context, scope string) (Claim, error) {
	return signed[Claim](ctx, o.client, http.MethodPost, "/v1/claim/verification", ClaimRequest{scope})
}

// SetSiteFee changes a fee of a proven claim.
func (o SiteOwnerClient) SetSiteFee(ctx context.Context, change SiteFeeChange) (Claim, error) {
	return signed[Claim](ctx, o.client, http.MethodPost, "/v1/claim/fee", change)
}

// SetDelisted delists or relists the skills of a proven claim.
func (o SiteOwnerClient) SetDelisted(ctx context.Context, scope string, delisted bool) (Claim, error) {
	return signed[Claim](ctx, o.client, http.MethodPost, "/v1/claim/delisting", Delisting{scope, &delisted})
}

// SiteIncome returns what the wallet was paid for a scope over the latest days, today included.
func (o SiteOwnerClient) SiteIncome(ctx context.Context, scope string, days int) (SiteIncome, error) {
	return signed[SiteIncome](ctx, o.client, http.MethodGet, "/v1/claim/income?"+url.Values{"scope": {scope}, "days": {strconv.Itoa(days)}}.Encode(), nil)
}

// ProofPath is where an origin serves its proof.
const ProofPath = "/.well-known/wayfare.txt"

// ProofWord starts a proof.
const ProofWord = "wayfare-site"

// ProofLine is the proof that a wallet speaks for a site at one market.
func ProofLine(marketURL, wallet string) string {
	return ProofWord + " market=" + strings.TrimRight(marketURL, "/") + " wallet=" + wallet
}
