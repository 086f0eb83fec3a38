package custody

import (
	"github.com/wayfare-market/wayfare/custody/orders"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// The routes of orders. The signer judges its orders whenever one of the first two is called.
const (
	// VoteRoute brings an admin's signature, and returns the order's case.
	VoteRoute Route[VoteRequest, orders.Case] = "/v1/orders/vote"
	// DocketRoute returns a page of the cases, by id.
	DocketRoute Route[DocketRequest, DocketPage] = "/v1/orders"
	// ReportRoute says how the market carried out an approved order, and returns its case.
	ReportRoute Route[OrderReport, orders.Case] = "/v1/orders/report"
	// FirstAdminsRoute names the admins of a signer that has none, as a sandbox's has at first. Any other refuses.
	FirstAdminsRoute Route[[]chain.Address, None] = "/v1/orders/first-admins"
)

// A VoteRequest carries the order too, since the signer may not have seen it yet.
type VoteRequest struct {
	Order orders.Order `json:"order"`
	Vote  orders.Vote  `json:"vote"`
}

// A DocketRequest asks for the cases whose ids follow After.
type DocketRequest struct {
	After string `json:"after,omitempty"`
}

// A DocketPage is some of the signer's cases.
type DocketPage struct {
	Cases []orders.Case `json:"cases"`
	More  bool          `json:"more"`
}

// An OrderReport ends an approved order. Failure is empty if it was carried out.
type OrderReport struct {
	ID      string `json:"id"`
	Failure string `json:"failure,omitempty"`
}

// VerdictDomain is the domain of an orders.Verdict.
const VerdictDomain Domain = "verdict"

// Approved reports whether verdict is this signer's approval of order. A nil verdict approves nothing.
func (i Identity) Approved(order orders.Order, verdict *orders.Verdict) bool {
	if verdict == nil {
		return false
	}
	_, err := i.Open(VerdictDomain, Signed{Body: verdict.Message(order), Signature: verdict.Signature})
	return err == nil
}

// Limit points at the limit that an order names, or is nil if there is no such limit.
func (t *Treasury) Limit(name orders.Limit) *usdc.Amount {
	return map[orders.Limit]*usdc.Amount{
		orders.PerPayout: &t.Limits.PerPayout, orders.PerDay: &t.Limits.PerDay, orders.Hot: &t.HotLimit, orders.Large: &t.Limits.Large,
	}[name]
}
