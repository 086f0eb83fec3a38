package orders

import (
	"context"
	"fmt"

	"github.com/wayfare-market/wayfare/x402/chain"
)

// A Choice is what an admin says to an order.
type Choice string

// The choices.
const (
	Approve Choice = "approve"
	Cancel  Choice = "cancel"
)

// Message is what an admin signs to make a choice. The choice is part of it, so an approval cannot pass for a cancellation.
func (o Order) Message(choice Choice) []byte {
	return fmt.Appendf(nil, "I %s this order.\n\n%s", choice, o.Text())
}

// A Vote is an admin's signed choice.
type Vote struct {
	Admin     chain.Address `json:"admin"`
	Choice    Choice        `json:"choice"`
	Signature string        `json:"signature"`
}

// Sign makes a choice with an admin's wallet.
func (o Order) Sign(ctx context.Context, admin chain.Signer, choice Choice) (Vote, error) {
	signature, err := chain.SignText(ctx, admin, o.Message(choice))
	if err != nil {
		return Vote{}, fmt.Errorf("sign order %s: %w", o.ID, err)
	}
	return Vote{admin.Address(), choice, signature}, nil
}

// A Ballot is an order with a vote whose signature has been checked. Only Check makes one.
type Ballot struct {
	order Order
	vote  Vote
}

// Check returns a *RefusalError unless vote is its wallet's signature of a choice about this very order.
func (o Order) Check(ctx context.Context, signatures chain.Verifier, vote Vote) (Ballot, error) {
	if o.Action == nil {
		return Ballot{}, Refuse("there is no order")
	}
	if vote.Choice != Approve && vote.Choice != Cancel {
		return Ballot{}, Refuse("%.40q is neither %s nor %s", vote.Choice, Approve, Cancel)
	}
	valid, err := chain.VerifyText(ctx, signatures, vote.Admin, o.Message(vote.Choice), vote.Signature)
	if err != nil {
		return Ballot{}, fmt.Errorf("check a signature of order %s: %w", o.ID, err)
	}
	if !valid {
		return Ballot{}, Refuse("that is not %s's signature of this order", vote.Admin)
	}
	return Ballot{o, vote}, nil
}

// A RefusalError is a final answer: asking again would not change it.
type RefusalError struct{ Why string }

func (r *RefusalError) Error() string { return r.Why }

// Refuse returns a *RefusalError.
func Refuse(format string, args ...any) error { return &RefusalError{fmt.Sprintf(format, args...)} }
