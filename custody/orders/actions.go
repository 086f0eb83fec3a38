package orders

import (
	"fmt"
	"strings"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// An Action is what an order asks for: a pointer to one of the types below.
type Action interface {
	Kind() Kind
	// Summary says in a sentence what the action does.
	Summary() string
	fields() []field
}

// A Kind names a type of action, in an order's text and on the command line.
type Kind string

// Blanks returns an empty action of each kind.
func Blanks() []Action {
	return []Action{
		&TakeRevenue{}, &Refund{}, &Assign{}, &WriteOff{},
		&SetLimit{}, &GrantAdmin{}, &RevokeAdmin{}, &SetCold{}, &ChangeKey{}, &RestartLog{},
	}
}

func blank(kind Kind) (Action, error) {
	var kinds []string
	for _, action := range Blanks() {
		if action.Kind() == kind {
			return action, nil
		}
		kinds = append(kinds, string(action.Kind()))
	}
	return nil, fmt.Errorf("%.100q is no action: choose from %s", kind, strings.Join(kinds, ", "))
}

// Parameters names the values that NewAction takes for action's kind, in order.
func Parameters(action Action) (names []string) {
	for _, f := range action.fields() {
		if f.name != "Network" {
			names = append(names, strings.ToUpper(f.name))
		}
	}
	return names
}

// NewAction reads an action from the values that a person typed. An action that concerns no network ignores networkID.
func NewAction(kind Kind, networkID string, values []string) (Action, error) {
	action, err := blank(kind)
	if err != nil {
		return nil, err
	}
	if names := Parameters(action); len(values) != len(names) {
		return nil, fmt.Errorf("%s takes %s", kind, strings.Join(names, " "))
	}
	for _, f := range action.fields() {
		text := networkID
		if f.name != "Network" {
			text, values = strings.TrimSpace(values[0]), values[1:]
		}
		if err := f.read(text); err != nil {
			return nil, err
		}
	}
	return action, nil
}

// NetworkOf returns the network that action concerns, or "" if it concerns none.
func NetworkOf(action Action) string {
	for _, f := range action.fields() {
		if f.name == "Network" {
			return f.text()
		}
	}
	return ""
}

// ChangesTheBook reports whether the market carries action out. The signer carries out all others itself.
func ChangesTheBook(action Action) bool {
	switch action.(type) {
	case *TakeRevenue, *Refund, *Assign, *WriteOff:
		return true
	}
	return false
}

// TakeRevenue pays the operator. A name pays only once.
type TakeRevenue struct {
	Network, Name string
	Amount        usdc.Amount
	To            chain.Address
}

// Kind implements Action.
func (*TakeRevenue) Kind() Kind { return "take-revenue" }

// Summary implements Action.
func (a *TakeRevenue) Summary() string {
	return fmt.Sprintf("Pay %s of revenue to %s.", a.Amount, a.To)
}

func (a *TakeRevenue) fields() []field {
	return []field{line("Name", &a.Name), amount(&a.Amount), wallet("To", &a.To), network(&a.Network)}
}

// Refund returns a purchase's price to its buyer's balance. Amount must be that price.
type Refund struct {
	Purchase string
	Amount   usdc.Amount
}

// Kind implements Action.
func (*Refund) Kind() Kind { return "refund" }

// Summary implements Action.
func (a *Refund) Summary() string {
	return fmt.Sprintf("Refund %s for purchase %s.", a.Amount, a.Purchase)
}

func (a *Refund) fields() []field { return []field{word("Purchase", &a.Purchase), amount(&a.Amount)} }

// Revenue stands for the operator in Assign.
const Revenue = "revenue"

// Assign moves a deposit out of suspense. Amount must be the whole deposit.
type Assign struct {
	Network string
	// Deposit is its transaction, or the name under which the book lists a deposit that has none.
	Deposit chain.TxID
	Amount  usdc.Amount
	// To is a wallet's address, or Revenue.
	To string
}

// Kind implements Action.
func (*Assign) Kind() Kind { return "assign" }

// Summary implements Action.
func (a *Assign) Summary() string { return fmt.Sprintf("Give a deposit of %s to %s.", a.Amount, a.To) }

func (a *Assign) fields() []field {
	return []field{word("Deposit", &a.Deposit), amount(&a.Amount), walletOrRevenue("To", &a.To), network(&a.Network)}
}

// WriteOff books a loss as the operator's own. Amount must be the whole loss.
type WriteOff struct {
	Network string
	Loss    chain.TxID
	Amount  usdc.Amount
}

// Kind implements Action.
func (*WriteOff) Kind() Kind { return "write-off" }

// Summary implements Action.
func (a *WriteOff) Summary() string { return fmt.Sprintf("Write off a loss of %s.", a.Amount) }

func (a *WriteOff) fields() []field {
	return []field{word("Loss", &a.Loss), amount(&a.Amount), network(&a.Network)}
}

// A Limit names one of the signer's limits. A lower amount is always the safer one.
type Limit string

// The limits.
const (
	// PerPayout bounds one payout, and PerDay all payouts of any 24 hours.
	PerPayout Limit = "payout"
	PerDay    Limit = "day"
	// Hot is the most that stays out of the cold address.
	Hot Limit = "hot"
	// Large is the most that may be refunded or assigned in any 24 hours without an order.
	Large Limit = "large"
)

// Limits lists every limit.
var Limits = []Limit{PerPayout, PerDay, Hot, Large}

// SetLimit changes one limit. It is one and not several, so that an order either raises or lowers.
type SetLimit struct {
	Network string
	Limit   Limit
	Amount  usdc.Amount
}

// Kind implements Action.
func (*SetLimit) Kind() Kind { return "set-limit" }

// Summary implements Action.
func (a *SetLimit) Summary() string { return fmt.Sprintf("Set the %s limit to %s.", a.Limit, a.Amount) }

func (a *SetLimit) fields() []field {
	return []field{limitName(&a.Limit), amountOrZero(&a.Amount), network(&a.Network)}
}

// GrantAdmin makes a wallet an admin.
type GrantAdmin struct{ Wallet chain.Address }

// Kind implements Action.
func (*GrantAdmin) Kind() Kind { return "grant-admin" }

// Summary implements Action.
func (a *GrantAdmin) Summary() string { return fmt.Sprintf("Make %s an admin.", a.Wallet) }

func (a *GrantAdmin) fields() []field { return []field{wallet("Wallet", &a.Wallet)} }

// RevokeAdmin takes the role away.
type RevokeAdmin struct{ Wallet chain.Address }

// Kind implements Action.
func (*RevokeAdmin) Kind() Kind { return "revoke-admin" }

// Summary implements Action.
func (a *RevokeAdmin) Summary() string { return fmt.Sprintf("Remove the admin %s.", a.Wallet) }

func (a *RevokeAdmin) fields() []field { return []field{wallet("Wallet", &a.Wallet)} }

// SetCold says where sweeps go. The address need not have a key of its own, as a multisig's vault has none.
type SetCold struct {
	Network string
	Address chain.Address
}

// Kind implements Action.
func (*SetCold) Kind() Kind { return "set-cold" }

// Summary implements Action.
func (a *SetCold) Summary() string {
	return fmt.Sprintf("Sweep money above the hot limit to %s.", a.Address)
}

func (a *SetCold) fields() []field {
	return []field{address("Address", &a.Address), network(&a.Network)}
}

// ChangeKey makes Address take the treasury's payments. The signer must hold its key already.
type ChangeKey struct {
	Network string
	Address chain.Address
}

// Kind implements Action.
func (*ChangeKey) Kind() Kind { return "change-key" }

// Summary implements Action.
func (a *ChangeKey) Summary() string {
	return fmt.Sprintf("Move the treasury to the key of %s.", a.Address)
}

func (a *ChangeKey) fields() []field {
	return []field{wallet("Address", &a.Address), network(&a.Network)}
}

// RestartLog lets the signer sign a log that does not extend its last head, as after a restored backup.
type RestartLog struct {
	// Epoch numbers the new log. It must be the next number, so two orders for one restore start the log only once.
	Epoch int64
}

// Kind implements Action.
func (*RestartLog) Kind() Kind { return "restart-log" }

// Summary implements Action.
func (a *RestartLog) Summary() string {
	return fmt.Sprintf("Start the log anew as number %d. Every wallet that checks it will be told.", a.Epoch)
}

func (a *RestartLog) fields() []field { return []field{count("Epoch", &a.Epoch)} }
