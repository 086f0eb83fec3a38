package api

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/wayfare-market/wayfare/custody/orders"
)

// An Order is an action on the treasury that needs its admins' signatures.
type Order struct {
	// ID is a hash of Text.
	ID string `json:"id"`
	// Text is what admins sign. Summary is for lists, and nobody signs it.
	Text    string `json:"text"`
	Summary string `json:"summary"`
	// State is waiting, approved, done, failed, cancelled or expired.
	State    orders.State `json:"state"`
	OpenedBy string       `json:"opened_by"`
	// Approvers are the admins whose signatures the signer has accepted.
	Approvers []string `json:"approvers"`
	// Relaying is set while a signature is on its way to the signer.
	Relaying bool `json:"relaying"`
	// ReadyAt is when the wait of a market's only admin ends.
	ReadyAt   *time.Time `json:"ready_at,omitempty"`
	ExpiresAt time.Time  `json:"expires_at"`
	// Note says why the order failed, who cancelled it, or why the signer refused a signature.
	Note string `json:"note,omitempty"`
}

// OrderOf describes a case of the signer's.
func OrderOf(c orders.Case) Order {
	order := Order{
		ID: c.Order.ID, Text: c.Order.Text(), Summary: c.Order.Action.Summary(), State: c.State, OpenedBy: c.OpenedBy.String(),
		Approvers: []string{}, ExpiresAt: c.Order.Expires, Note: c.Note,
	}
	for _, admin := range c.Approvers {
		order.Approvers = append(order.Approvers, admin.String())
	}
	if !c.ReadyAt.IsZero() {
		order.ReadyAt = &c.ReadyAt
	}
	return order
}

// Progress says in a sentence what the order waits for, or how it ended.
func (o Order) Progress() string {
	const layout = "2006-01-02 15:04:05 UTC"
	switch {
	case o.State == orders.Approved:
		return "It is approved, and a worker will carry it out shortly."
	case o.State == orders.Done:
		return "It has been carried out."
	case o.State == orders.Failed:
		return "It was approved, but failed."
	case o.State == orders.Cancelled:
		return "It was cancelled."
	case o.State == orders.Expired:
		return "It expired."
	case o.Relaying:
		return "A signature is on its way to the signer."
	case o.ReadyAt != nil:
		return fmt.Sprintf("The market has one admin, so it waits until %s. It can be cancelled until then.",
			o.ReadyAt.UTC().Format(layout))
	case len(o.Approvers) > 0:
		return fmt.Sprintf("It needs a second admin's signature by %s.", o.ExpiresAt.UTC().Format(layout))
	default:
		return fmt.Sprintf("No admin has signed it yet. It expires at %s.", o.ExpiresAt.UTC().Format(layout))
	}
}

// Orders are a page of orders: the open ones, and then the others, each newest first.
type Orders struct {
	Orders []Order `json:"orders"`
	Next   string  `json:"next,omitempty"`
}

// A Proposal opens an order, which nobody has signed yet.
type Proposal struct {
	// Action is a kind of order, such as take-revenue. Values are its parameters, in the order of the text's lines.
	Action string   `json:"action"`
	Values []string `json:"values"`
	Reason string   `json:"reason"`
}

// An OrderVote is the calling wallet's signature of "I CHOICE this order.", an empty line, and the order's text.
type OrderVote struct {
	// Choice is approve or cancel.
	Choice    orders.Choice `json:"choice"`
	Signature string        `json:"signature"`
}

// An AdminClient calls the routes that only admins may call.
type AdminClient struct{ client Client }

// AsAdmin returns the calls of an admin.
func (c Client) AsAdmin() AdminClient { return AdminClient{c} }

// Orders returns a page of the market's orders. The first page's cursor is empty.
func (a AdminClient) Orders(ctx context.Context, cursor string) (Orders, error) {
	return signed[Orders](ctx, a.client, http.MethodGet, "/v1/orders?cursor="+url.QueryEscape(cursor), nil)
}

// Order returns one order.
func (a AdminClient) Order(ctx context.Context, id string) (Order, error) {
	return signed[Order](ctx, a.client, http.MethodGet, "/v1/orders/"+url.PathEscape(id), nil)
}

// Propose opens an order, or returns the one that is open for the same action.
func (a AdminClient) Propose(ctx context.Context, proposal Proposal) (Order, error) {
	return signed[Order](ctx, a.client, http.MethodPost, "/v1/orders", proposal)
}

// Vote hands in the wallet's approval or cancellation of an order.
func (a AdminClient) Vote(ctx context.Context, id string, vote OrderVote) (Order, error) {
	return signed[Order](ctx, a.client, http.MethodPost, "/v1/orders/"+url.PathEscape(id)+"/votes", vote)
}
