package api

import (
	"context"
	"net/http"
	"net/url"
	"time"

	"github.com/wayfare-market/wayfare/attribution"
	"github.com/wayfare-market/wayfare/ledger/usdc"
)

// Earnings returns the wallet's totals, with a page of its skills. The first page's cursor is empty.
func (c Client) Earnings(ctx context.Context, cursor string) (Earnings, error) {
	return signed[Earnings](ctx, c, http.MethodGet, "/v1/earnings?cursor="+url.QueryEscape(cursor), nil)
}

// Sales returns a page of the sales that the wallet shared in, of one skill unless that is empty.
func (c Client) Sales(ctx context.Context, skill, cursor string) (Sales, error) {
	return signed[Sales](ctx, c, http.MethodGet, "/v1/earnings/sales?"+url.Values{"skill": {skill}, "cursor": {cursor}}.Encode(), nil)
}

// ExplainSale returns how the wallet's part of a sale came about.
func (c Client) ExplainSale(ctx context.Context, id string) (SaleExplanation, error) {
	return signed[SaleExplanation](ctx, c, http.MethodGet, "/v1/earnings/sales/"+url.PathEscape(id), nil)
}

// EarningsPayouts returns a page of the payouts that carried the wallet's earnings.
func (c Client) EarningsPayouts(ctx context.Context, cursor string) (EarningsPayouts, error) {
	return signed[EarningsPayouts](ctx, c, http.MethodGet, "/v1/earnings/payouts?cursor="+url.QueryEscape(cursor), nil)
}

// Earnings are all that a wallet has earned, by where it is now. The five amounts do not overlap.
type Earnings struct {
	Wallet string `json:"wallet"`
	// Held could still go back to buyers.
	Held usdc.Amount `json:"held"`
	// Due can be spent or withdrawn.
	Due usdc.Amount `json:"due"`
	// Sending is in payouts that are not final yet, and Paid in those that are. Both include the payouts' charges.
	Sending usdc.Amount `json:"sending"`
	Paid    usdc.Amount `json:"paid"`
	// Spent went on the wallet's own purchases.
	Spent usdc.Amount `json:"spent"`
	// NotFromSales is how much of them came from anything but installs, such as site fees.
	NotFromSales usdc.Amount `json:"not_from_sales"`
	// Skills are in the order of their ids.
	Skills []SkillEarnings `json:"skills"`
	// Next is the cursor of the following page, if there is one.
	Next string `json:"next,omitempty"`
}

// SkillEarnings are a wallet's part of one skill's sales. A payout or purchase is counted against the oldest earnings first.
type SkillEarnings struct {
	Skill string `json:"skill"`
	Name  string `json:"name"`
	// Sales leaves out those that were refunded.
	Sales        int         `json:"sales"`
	Held         usdc.Amount `json:"held"`
	DueOrSending usdc.Amount `json:"due_or_sending"`
	PaidOrSpent  usdc.Amount `json:"paid_or_spent"`
	Refunded     usdc.Amount `json:"refunded"`
}

// A SaleState is where a sale's money stands.
type SaleState string

// The states of a sale.
const (
	SaleHeld     SaleState = "held"
	SaleReleased SaleState = "released"
	SaleRefunded SaleState = "refunded"
)

// A Sale is one install, as a wallet that earned a share of it sees it.
type Sale struct {
	ID    string      `json:"id"`
	Skill string      `json:"skill"`
	State SaleState   `json:"state"`
	Price usdc.Amount `json:"price"`
	// Amount is the wallet's part.
	Amount usdc.Amount `json:"amount"`
	SoldAt time.Time   `json:"sold_at"`
	// HoldEndsAt is absent once the sale is to be refunded.
	HoldEndsAt *time.Time `json:"hold_ends_at,omitempty"`
}

// Sales are a page of sales, newest first.
type Sales struct {
	Sales []Sale `json:"sales"`
	// Next is the cursor of the following page, if there is one.
	Next string `json:"next,omitempty"`
}

// A SaleExplanation holds the rates and weights by which a sale was split. No later policy or version changes it.
type SaleExplanation struct {
	Sale
	// Digest is of the version that was sold.
	Digest string `json:"digest"`
	// Policy is the number of the policy that gave Rates.
	Policy int               `json:"policy"`
	Rates  attribution.Rates `json:"rates"`
	// Contributor and Maintainer are absent if the wallet got nothing in that role.
	Contributor *Share `json:"contributor,omitempty"`
	Maintainer  *Share `json:"maintainer,omitempty"`
	// Lines are the wallet's own, whose deltas add up to its weight as a contributor.
	// There are none if nobody held a credit at the time. The version's author then earned the whole share.
	Lines []EarnedLine `json:"lines"`
	// Repairs are the wallet's own, which each weigh 1 as a maintainer.
	Repairs []EarnedRepair `json:"repairs"`
}

// A Share is Pool × Weight / OutOf, rounded down. A maintainer's is rounded for each repair.
type Share struct {
	// BPS is the role's part of the price. With no maintainers, the contributors' includes theirs.
	BPS    int64       `json:"bps"`
	Pool   usdc.Amount `json:"pool"`
	Weight int64       `json:"weight" jsonschema:"a contributor's deltas, or a maintainer's number of repairs"`
	OutOf  int64       `json:"out_of"`
	Amount usdc.Amount `json:"amount"`
}

// An EarnedLine is a fact that the wallet was the first to bring, and that the market confirmed.
type EarnedLine struct {
	// Route is empty for the credit of a skill's first publisher.
	Route string `json:"route,omitempty"`
	Line  string `json:"line"`
	// Skill and Version first had the fact. That may be another skill than the one sold, if both use the route.
	Skill         string            `json:"skill"`
	Version       int               `json:"version"`
	Points        int64             `json:"points"`
	Dissimilarity float64           `json:"dissimilarity"`
	Delta         attribution.Delta `json:"delta" jsonschema:"thousandths of a point"`
}

// An EarnedRepair is a version that mended the skill.
type EarnedRepair struct {
	Version int       `json:"version"`
	At      time.Time `json:"at"`
}

// An EarningsPayout is a payout, with how much of its Amount was earnings rather than top-ups.
type EarningsPayout struct {
	Payout
	Earnings usdc.Amount `json:"earnings"`
}

// EarningsPayouts are a page of payouts, newest first.
type EarningsPayouts struct {
	Payouts []EarningsPayout `json:"payouts"`
	// Next is the cursor of the following page, if there is one.
	Next string `json:"next,omitempty"`
}
