package faults

import (
	"encoding/json"
	"net/http"

	x402 "github.com/x402-foundation/x402/go/v2"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/x402/wire"
)

// A proof is one payment, signature or idempotency key, with what the market gave for it.
type proof struct {
	// memo is set for a transfer, and finds it on the chain.
	memo  string
	price usdc.Amount
	// answers holds the distinct answers that this proof bought. There should be only one: a repeat must get the stored
	// answer. A search that ran twice would show here, since the prices in its results move with each sale.
	answers map[string]bool
	// charged is set by an answer that kept the price, and credited by one that left it in the balance.
	charged, credited bool
}

func (o *operation) proofOf(text string, header http.Header) *proof {
	if o.proofs[text] == nil {
		p := &proof{price: o.quoted, answers: map[string]bool{}}
		var payment x402.PaymentPayload
		if wire.Decode(header.Get(wire.PaymentHeader), &payment) == nil {
			p.memo, _ = payment.Accepted.Extra["memo"].(string)
		}
		o.proofs[text] = p
	}
	return o.proofs[text]
}

func (p *proof) note(k kind, e exchange) {
	switch {
	case e.header.Get(wire.CreditedHeader) != "":
		p.credited = true
	case e.status == http.StatusOK:
		p.charged = true
	default:
		return
	}
	answer := string(e.body)
	// A payout's state moves on between answers, and its id does not.
	var payout api.Payout
	if k == withdrawal && json.Unmarshal(e.body, &payout) == nil {
		answer = payout.ID
	}
	p.answers[answer] = true
}
