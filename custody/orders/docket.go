package orders

import (
	"errors"
	"slices"
	"time"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/x402/chain"
)

const (
	// MaxCasesPerAdmin bounds the docket. It is for each admin, so that one cannot crowd out the others' orders.
	MaxCasesPerAdmin = 200
	// keptAfterExpiry gives a market that was down the time to learn how its orders ended.
	keptAfterExpiry = 7 * 24 * time.Hour
)

// A Treasury is the signer's side of judging: what it holds now, and how it acts.
type Treasury interface {
	// Identity is the signer as an order names it.
	Identity() string
	// Market is the public URL of the market that the signer serves.
	Market() string
	// Seal signs a message with the identity key.
	Seal(message []byte) []byte
	Admins() []chain.Address
	// Delay is how long a market's only admin waits.
	Delay() time.Duration
	// Limit returns the amount that a limit has now, if the signer serves the network.
	Limit(networkID string, limit Limit) (_ usdc.Amount, served bool)
	// Apply carries out an order that does not change the book. With a *RefusalError the order fails, and nothing may have changed.
	Apply(order Order) error
}

// A Docket is the signer's list of orders. The zero Docket is empty.
//
// An order is approved by two admins, or by a market's only admin after the delay. Lowering a limit takes one admin.
// A case is kept until its order has expired, so no order is approved twice, and a cancelled one stays cancelled.
type Docket struct {
	Cases []Case `json:"cases,omitempty"`
	// RestoredAt is when the signer last found that it came from a backup.
	RestoredAt time.Time `json:"restored_at,omitzero"`
}

// Case finds an order by its id.
func (d *Docket) Case(id string) (_ *Case, found bool) {
	at := slices.IndexFunc(d.Cases, func(c Case) bool { return c.Order.ID == id })
	if at < 0 {
		return nil, false
	}
	return &d.Cases[at], true
}

// Cast records a ballot, or returns a *RefusalError and changes nothing. A repeat is harmless. Judge acts on it.
func (d *Docket) Cast(t Treasury, ballot Ballot, now time.Time) error {
	order, vote := ballot.order, ballot.vote
	if !slices.Contains(t.Admins(), vote.Admin) {
		return Refuse("%s is not an admin", vote.Admin)
	}
	if vote.Choice == Cancel && !MayCancel(t.Admins(), vote.Admin, order.Action) {
		return Refuse("%s cannot cancel its own removal while two other admins can decide it", vote.Admin)
	}
	c, known := d.Case(order.ID)
	if !known {
		if err := d.admit(t, order, vote.Admin, now); err != nil {
			return err
		}
		d.Cases = append(d.Cases, Case{Order: order, State: Waiting, OpenedBy: vote.Admin})
		c = &d.Cases[len(d.Cases)-1]
	}
	approvedBefore := vote.Choice == Approve && slices.Contains(c.Approvers, vote.Admin)
	switch {
	case vote.Choice == Cancel && c.State == Cancelled, approvedBefore:
	case c.State != Waiting:
		return Refuse("order %s no longer waits: its state is %s", order.ID, c.State)
	case vote.Choice == Cancel:
		c.end(Cancelled, "Cancelled by "+vote.Admin.String()+".")
	default:
		c.Approvers = append(c.Approvers, vote.Admin)
	}
	return nil
}

// MayCancel is false for an admin's own removal when two others can decide it. A stolen key could otherwise stay for ever.
func MayCancel(admins []chain.Address, admin chain.Address, action Action) bool {
	revoke, ok := action.(*RevokeAdmin)
	return !ok || revoke.Wallet != admin || len(admins) < 3
}

func (d *Docket) admit(t Treasury, order Order, admin chain.Address, now time.Time) error {
	opened := 0
	for _, c := range d.Cases {
		if c.OpenedBy == admin {
			opened++
		}
	}
	switch {
	case order.Signer != t.Identity():
		return Refuse("the order is for the signer %s, and this is %s", order.Signer, t.Identity())
	case !order.IsFor(t.Market()):
		return Refuse("the order is for the market at %s, and this signer serves %s", order.Market, t.Market())
	case !now.Before(order.Expires):
		return Refuse("order %s has expired", order.ID)
	case !order.Issued.After(d.RestoredAt):
		return Refuse("order %s is from before the signer was restored from a backup: propose it anew", order.ID)
	case order.Expires.After(order.Issued.Add(Lifetime + t.Delay())):
		return Refuse("an order must expire within %s of its issue", Lifetime+t.Delay())
	case opened >= MaxCasesPerAdmin:
		return Refuse("the signer keeps at most %d recent orders of one admin: another admin must sign first", MaxCasesPerAdmin)
	}
	return order.CheckIssued(now)
}

// Judge carries out or approves each order that is ready, and expires the rest in their time. After an error, the caller
// must keep neither the docket nor the treasury's changes.
func (d *Docket) Judge(t Treasury, now time.Time) error {
	d.Cases = slices.DeleteFunc(d.Cases, func(c Case) bool {
		return !c.State.Open() && now.After(c.Order.Expires.Add(keptAfterExpiry))
	})
	for i := 0; i < len(d.Cases); i++ {
		c := &d.Cases[i]
		if c.State != Waiting || !c.ready(t, now) {
			continue
		}
		admins := slices.Clone(t.Admins())
		if err := c.approve(t, now); err != nil {
			return err
		}
		if !slices.Equal(admins, t.Admins()) {
			d.AdminsChanged(t.Admins())
			i = -1 // The earlier cases are judged again, by the new list.
		}
	}
	return nil
}

// AdminsChanged drops the approvals of former admins, and starts every wait again. So an admin who is left alone waits
// the whole delay from then, even for an order that was signed long ago.
func (d *Docket) AdminsChanged(admins []chain.Address) {
	for i := range d.Cases {
		if c := &d.Cases[i]; c.State == Waiting {
			c.ReadyAt = time.Time{}
			c.Approvers = slices.DeleteFunc(c.Approvers, func(a chain.Address) bool { return !slices.Contains(admins, a) })
		}
	}
}

// Restored is for a docket that came from a backup, and so may have forgotten that an order was cancelled or carried
// out. No order from before now is approved any more.
func (d *Docket) Restored(now time.Time) {
	d.RestoredAt = now
	for i := range d.Cases {
		if c := &d.Cases[i]; c.State == Waiting {
			c.end(Cancelled, "The signer was restored from a backup.")
		}
	}
}

// ready reports whether a waiting order has all that it needs. It starts the delay, and ends an order that has expired.
func (c *Case) ready(t Treasury, now time.Time) bool {
	switch {
	case !now.Before(c.Order.Expires):
		c.end(Expired, "")
		return false
	case len(c.Approvers) == 0:
		return false
	case len(c.Approvers) >= 2 || lowersALimit(t, c.Order.Action):
		return true
	case len(t.Admins()) > 1:
		return false
	case c.ReadyAt.IsZero():
		c.ReadyAt = now.Add(t.Delay())
	}
	return !now.Before(c.ReadyAt)
}

func lowersALimit(t Treasury, action Action) bool {
	set, ok := action.(*SetLimit)
	if !ok {
		return false
	}
	current, served := t.Limit(set.Network, set.Limit)
	return served && set.Amount <= current
}

func (c *Case) approve(t Treasury, now time.Time) error {
	verdict, state := Verdict{At: now.UTC()}, Approved
	if set, ok := c.Order.Action.(*SetLimit); ok {
		verdict.Replaced, _ = t.Limit(set.Network, set.Limit)
	}
	if !ChangesTheBook(c.Order.Action) {
		err := t.Apply(c.Order)
		if refusal, refused := errors.AsType[*RefusalError](err); refused {
			c.end(Failed, refusal.Why)
			return nil
		}
		if err != nil {
			return err
		}
		state = Done
	}
	verdict.Signature = t.Seal(verdict.Message(c.Order))
	c.Verdict = &verdict
	c.end(state, "")
	return nil
}

func (c *Case) end(state State, note string) { c.State, c.Note, c.ReadyAt = state, note, time.Time{} }

// Report records how the market carried out an approved order. failure is empty if it was done. The signer remembers,
// so that a market whose database was restored from a backup does not carry the order out again.
func (d *Docket) Report(id, failure string) error {
	c, found := d.Case(id)
	switch {
	case !found || c.Verdict == nil:
		return Refuse("no order %.40q was approved", id)
	case c.State != Approved:
	case failure == "":
		c.end(Done, "")
	default:
		c.end(Failed, string([]rune(failure)[:min(maxValueRunes, len([]rune(failure)))]))
	}
	return nil
}

// AdminsAfter returns the list of admins once action is carried out, or a *RefusalError. It leaves admins as it is.
func AdminsAfter(admins []chain.Address, action Action) ([]chain.Address, error) {
	admins = slices.Clone(admins)
	switch action := action.(type) {
	case *GrantAdmin:
		if slices.Contains(admins, action.Wallet) {
			return nil, Refuse("%s is an admin already", action.Wallet)
		}
		return append(admins, action.Wallet), nil
	case *RevokeAdmin:
		at := slices.Index(admins, action.Wallet)
		if at < 0 {
			return nil, Refuse("%s is not an admin", action.Wallet)
		}
		if len(admins) == 1 {
			return nil, Refuse("%s is the last admin: grant another first", action.Wallet)
		}
		return slices.Delete(admins, at, at+1), nil
	}
	return admins, nil
}
