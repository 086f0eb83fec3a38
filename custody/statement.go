// Package custody is what the signer and those who rely on it agree on: its identity, its statement of the treasury,
// its routes and its refusals.
//
// The signer is a process with no database. Whatever decides where money may go is kept there, and everybody else
// believes it only with the signer's signature, so a write to the market's database cannot change it.
package custody

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// A Statement says where a market's money is, and who may move it.
type Statement struct {
	// Serial grows with every change.
	Serial int64 `json:"serial"`
	// Market is the market's public URL.
	Market string          `json:"market"`
	Admins []chain.Address `json:"admins"`
	// DelaySeconds is how long an order waits in a market with one admin.
	DelaySeconds int64 `json:"delay_seconds"`
	// Treasuries has one treasury for each network, by CAIP-2 identifier.
	Treasuries map[string]*Treasury `json:"treasuries"`
}

// A Treasury is a market's addresses on one network.
type Treasury struct {
	// Address takes payments.
	Address chain.Address `json:"address"`
	// Retired addresses took payments before, newest first. The signer still has their keys.
	Retired []chain.Address `json:"retired,omitempty"`
	// Cold receives what the hot addresses hold above HotLimit. It is zero if nothing is swept.
	Cold chain.Address `json:"cold,omitzero"`
	// FormerCold addresses were Cold before, and may still hold money.
	FormerCold []chain.Address `json:"former_cold,omitempty"`
	HotLimit   usdc.Amount     `json:"hot_limit"`
	Limits     Limits          `json:"limits"`
}

// Limits bound what leaves a treasury. A limit of zero allows nothing.
type Limits struct {
	PerPayout usdc.Amount `json:"per_payout"`
	// PerDay holds for any 24 hours.
	PerDay usdc.Amount `json:"per_day"`
	// Large is how much may be refunded and assigned in any 24 hours with no order.
	Large usdc.Amount `json:"large"`
}

// LargestPayout is the most that one payout can be, however long it waits.
func (l Limits) LargestPayout() usdc.Amount { return min(l.PerPayout, l.PerDay) }

// Delay is how long an order waits in a market with one admin.
func (s Statement) Delay() time.Duration { return time.Duration(s.DelaySeconds) * time.Second }

// Clone returns a copy that shares nothing with s.
func (s Statement) Clone() Statement {
	treasuries := make(map[string]*Treasury, len(s.Treasuries))
	for network, treasury := range s.Treasuries {
		copied := *treasury
		copied.Retired, copied.FormerCold = slices.Clone(treasury.Retired), slices.Clone(treasury.FormerCold)
		treasuries[network] = &copied
	}
	s.Admins, s.Treasuries = slices.Clone(s.Admins), treasuries
	return s
}

// On returns the treasury on a network, or a *RefusalError. A change to the treasury changes the statement.
func (s Statement) On(network string) (*Treasury, error) {
	treasury := s.Treasuries[network]
	if treasury == nil {
		return nil, Refuse(Invalid, "the signer has no treasury on %.100q", network)
	}
	return treasury, nil
}

// HotAddresses are those whose keys the signer has. The one that takes payments is first.
func (t Treasury) HotAddresses() []chain.Address {
	return append([]chain.Address{t.Address}, t.Retired...)
}

// ColdAddresses are the present cold address, if there is one, and the former ones.
func (t Treasury) ColdAddresses() []chain.Address {
	if t.Cold.IsZero() {
		return slices.Clone(t.FormerCold)
	}
	return append([]chain.Address{t.Cold}, t.FormerCold...)
}

// Addresses are the hot addresses, and then the cold ones.
func (t Treasury) Addresses() []chain.Address { return append(t.HotAddresses(), t.ColdAddresses()...) }

// Validate reports what makes a statement unusable.
func (s Statement) Validate() error {
	switch {
	case s.Market == "":
		return errors.New("the market's URL is missing")
	case len(s.Treasuries) == 0:
		return errors.New("there is no treasury")
	case s.DelaySeconds <= 0:
		return errors.New("the delay must be at least a second")
	}
	err := requireDistinct("an admin", s.Admins)
	for network, treasury := range s.Treasuries {
		_, unknown := chain.FamilyOf(network)
		if treasury == nil {
			return fmt.Errorf("the treasury on %s is empty", network)
		}
		if min(treasury.HotLimit, treasury.Limits.PerPayout, treasury.Limits.PerDay, treasury.Limits.Large) < 0 {
			return errors.New("a limit cannot be negative")
		}
		err = errors.Join(err, unknown, requireDistinct("an address of the treasury", treasury.Addresses()))
	}
	return err
}

func requireDistinct(role string, addresses []chain.Address) error {
	for i, address := range addresses {
		if address.IsZero() {
			return fmt.Errorf("%s is missing", role)
		}
		if slices.Contains(addresses[:i], address) {
			return fmt.Errorf("%s is %s already", address, role)
		}
	}
	return nil
}

// StatementDomain is the domain of a signed Statement.
const StatementDomain Domain = "statement"

// OpenStatement returns the statement in signed, if the signer with that identity signed it.
func OpenStatement(signer Identity, signed Signed) (statement Statement, _ error) {
	body, err := signer.Open(StatementDomain, signed)
	if err == nil {
		err = json.Unmarshal(body, &statement)
	}
	if err != nil {
		return Statement{}, fmt.Errorf("read the signer's statement: %w", err)
	}
	return statement, nil
}
