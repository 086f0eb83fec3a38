// Package orders says what admins may order the treasury to do, and when an order has been approved.
//
// An order has exactly one text, which people can read. Admins sign that text with their wallets, so nothing that they
// did not see can be carried out in their name. The package does no I/O: the signer keeps a Docket, and gives it the time.
package orders

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

const (
	heading = "Wayfare order"
	idBytes = 20
	// MaxTextBytes bounds an order's text.
	MaxTextBytes = 4096
	// Lifetime is how long a new order can be signed, not counting the wait of a market with one admin.
	Lifetime = 7 * 24 * time.Hour
	// clockSlack is how far the clock of whoever opens an order may be ahead.
	clockSlack = 5 * time.Minute
)

// An Order asks for one action. In JSON it is its text.
type Order struct {
	// Market is the market's public URL, for the admin who reads the order. Another market's signer refuses it.
	Market string
	// Signer is the identity of the signer that judges the order. Any other signer refuses it.
	Signer string
	Action Action
	Reason string
	// Issued is when the order was opened. The signer counts its lifetime from then, so a signature cannot be kept for later.
	Issued  time.Time
	Expires time.Time
	// Nonce tells two orders for the same thing apart.
	Nonce string
	// ID is a hash of the text, which New and Parse set. So an admin who reads an order, and approves it by its id later,
	// cannot be handed another text in between.
	ID string
}

// New returns an order with a fresh id, or says what is wrong with it.
func New(market, signer string, action Action, reason string, issued time.Time, lifetime time.Duration) (Order, error) {
	order := Order{
		Market: market, Signer: signer, Action: action, Reason: strings.TrimSpace(reason),
		Issued: issued, Expires: issued.Add(lifetime), Nonce: rand.Text(),
	}
	// Each value is checked alone first, so that a line break in one is reported as that value's fault.
	for _, f := range order.fields() {
		if err := f.read(f.text()); err != nil {
			return Order{}, err
		}
	}
	return Parse(order.Text())
}

// IsID reports whether text is spelt as an order's id.
func IsID(text string) bool {
	raw, err := hex.DecodeString(text)
	return err == nil && len(raw) == idBytes
}

// fields lists the lines of the text, in order.
func (o *Order) fields() []field {
	kind := string(o.Action.Kind())
	return slices.Concat(
		[]field{word("Action", &kind)},
		o.Action.fields(),
		[]field{
			line("Reason", &o.Reason), word("Market", &o.Market), word("Signer", &o.Signer),
			moment("Issued", &o.Issued), moment("Expires", &o.Expires), word("Nonce", &o.Nonce),
		})
}

// Text is the order's one spelling.
func (o Order) Text() string {
	lines := []string{heading}
	for _, f := range o.fields() {
		lines = append(lines, f.name+": "+f.text())
	}
	return strings.Join(lines, "\n")
}

// IsFor reports whether the order names the market at url. An admin's program and the signer must both ask, or one
// market could collect signatures for the signer of another that has the same admins.
func (o Order) IsFor(url string) bool {
	return strings.EqualFold(strings.TrimRight(o.Market, "/"), strings.TrimRight(url, "/"))
}

// CheckIssued returns a *RefusalError for an order that is dated ahead, since its signatures could be kept until then.
func (o Order) CheckIssued(now time.Time) error {
	if o.Issued.After(now.Add(clockSlack)) {
		return Refuse("order %s is dated %s, in the future: a clock is wrong, or the market cannot be trusted",
			o.ID, o.Issued.UTC().Format(time.RFC3339))
	}
	return nil
}

// Repeats reports whether o asks the same signer for the same action as other.
func (o Order) Repeats(other Order) bool {
	o.Reason, o.Issued, o.Expires, o.Nonce = other.Reason, other.Issued, other.Expires, other.Nonce
	return o.Text() == other.Text()
}

// Parse reads an order. It refuses any spelling but the one that Text gives.
func Parse(text string) (Order, error) {
	if len(text) > MaxTextBytes {
		return Order{}, fmt.Errorf("an order has at most %d bytes", MaxTextBytes)
	}
	lines := strings.Split(text, "\n")
	if len(lines) < 2 || lines[0] != heading {
		return Order{}, fmt.Errorf("an order begins with %q and its action", heading)
	}
	action, err := blank(Kind(strings.TrimPrefix(lines[1], "Action: ")))
	if err != nil {
		return Order{}, err
	}
	order := Order{Action: action}
	fields := order.fields()
	if len(lines) != 1+len(fields) {
		return Order{}, fmt.Errorf("an order to %s has %d lines, not %d", action.Kind(), 1+len(fields), len(lines))
	}
	for i, f := range fields {
		if err := f.read(strings.TrimPrefix(lines[1+i], f.name+": ")); err != nil {
			return Order{}, err
		}
	}
	if order.Text() != text {
		return Order{}, errors.New("the order is not in its standard spelling")
	}
	hash := sha256.Sum256([]byte(text))
	order.ID = hex.EncodeToString(hash[:idBytes])
	return order, nil
}

// MarshalText implements encoding.TextMarshaler.
func (o Order) MarshalText() ([]byte, error) {
	if o.Action == nil {
		return nil, errors.New("the order has no action")
	}
	return []byte(o.Text()), nil
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (o *Order) UnmarshalText(text []byte) (err error) {
	*o, err = Parse(string(text))
	return err
}
