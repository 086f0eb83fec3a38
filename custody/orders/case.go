package orders

import (
	"fmt"
	"time"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// A State is how far an order has come.
type State string

// The states. An order that changes the book is Approved until the market reports that it is Done or has Failed.
const (
	Waiting   State = "waiting"
	Approved  State = "approved"
	Done      State = "done"
	Failed    State = "failed"
	Cancelled State = "cancelled"
	Expired   State = "expired"
)

// Open reports whether the state can still change.
func (s State) Open() bool { return s == Waiting || s == Approved }

// A Case is what the signer knows of an order.
type Case struct {
	Order Order `json:"order"`
	State State `json:"state"`
	// OpenedBy is the admin whose signature first brought the order to the signer.
	OpenedBy chain.Address `json:"opened_by"`
	// Approvers are the admins whose approvals count.
	Approvers []chain.Address `json:"approvers,omitempty"`
	// ReadyAt is when the wait of a market's only admin ends. It is zero while the order needs another signature.
	ReadyAt time.Time `json:"ready_at,omitzero"`
	// Note says why an order failed, or who cancelled it.
	Note string `json:"note,omitempty"`
	// Verdict is set once the order is approved.
	Verdict *Verdict `json:"verdict,omitempty"`
}

// A Verdict is the signer's word that an order was approved. Anybody with the signer's public key can check it.
type Verdict struct {
	At time.Time `json:"at"`
	// Replaced is the amount that a limit had before the order set it. The audit judges earlier days by it.
	Replaced  usdc.Amount `json:"replaced,omitempty"`
	Signature []byte      `json:"signature"`
}

// Message is what the signer signs.
func (v Verdict) Message(order Order) []byte {
	return fmt.Appendf(nil, "Wayfare verdict\nApproved: %s\nReplaced: %s\n\n%s",
		v.At.UTC().Format(time.RFC3339Nano), v.Replaced, order.Text())
}
