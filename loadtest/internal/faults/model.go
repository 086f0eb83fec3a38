package faults

import (
	"fmt"
	"slices"

	"github.com/wayfare-market/wayfare/ledger/usdc"
)

// The market's published prices, written out so that the model shares no code with what it judges.
const (
	searchFee             usdc.Amount = 1_000
	smallWithdrawalCharge usdc.Amount = 2_000
)

// A verdict names each promise that was broken. lost is money or goods that a buyer should have and does not. doubled
// is anything that happened more often than it was asked for or paid for.
type verdict struct{ lost, doubled []string }

func (v *verdict) lose(format string, args ...any) {
	v.lost = append(v.lost, fmt.Sprintf(format, args...))
}

func (v *verdict) double(format string, args ...any) {
	v.doubled = append(v.doubled, fmt.Sprintf(format, args...))
}

func judge(e evidence) (v verdict) {
	byBuyer := map[*buyer][]*operation{}
	for _, o := range e.operations {
		byBuyer[o.buyer] = append(byBuyer[o.buyer], o)
	}
	for b, s := range e.wallets {
		m := model{verdict: &v, finalState: s, bought: map[string]bool{}, unexplained: slices.Clone(s.received)}
		for _, o := range byBuyer[b] {
			m.follow(o)
		}
		m.addUp(b)
	}
	slices.Sort(v.lost)
	slices.Sort(v.doubled)
	return v
}

// A model works out what one wallet should have.
type model struct {
	*verdict
	*finalState
	// spent is what it bought and withdrew.
	spent  usdc.Amount
	bought map[string]bool
	// unexplained are the payouts that no withdrawal accounts for yet.
	unexplained []transfer
}

func (m *model) follow(o *operation) {
	if o.outcome == open {
		m.lose("%s never ended: %v", o, o.lastErr)
	}
	charges := 0
	for _, p := range o.proofs {
		if len(p.answers) > 1 || p.charged && p.credited {
			m.double("%s got different answers for one payment", o)
		}
		if p.memo != "" {
			charges += m.landings(o, p)
		} else if p.charged {
			charges++
		}
		if p.charged {
			m.applyCharge(o, p)
		}
	}
	if charges > 1 {
		m.double("%s was charged %d times", o, charges)
	}
	if charges > 0 && o.outcome == refusedForFunds {
		m.double("%s was refused, and also carried out", o)
	}
}

func (m *model) landings(o *operation, p *proof) (n int) {
	for _, paid := range m.paid {
		if paid.memo == p.memo && paid.amount == p.price {
			n++
		}
	}
	if n == 0 && len(p.answers) > 0 {
		m.double("%s was delivered for a transfer that never landed", o)
	}
	return n
}

func (m *model) applyCharge(o *operation, p *proof) {
	switch o.kind {
	case topUp:
	case withdrawal:
		m.spent += o.amount
		i := slices.IndexFunc(m.unexplained, func(t transfer) bool { return t.amount == o.amount-smallWithdrawalCharge })
		if i < 0 {
			m.lose("%s was accepted, and never arrived", o)
			return
		}
		m.unexplained = slices.Delete(m.unexplained, i, i+1)
	case installByTransfer, installByBalance:
		if m.bought[o.skill] {
			m.double("%s was charged for a skill that the wallet had bought", o)
		}
		m.bought[o.skill] = true
		m.spent += p.price
	default:
		m.spent += p.price
	}
}

func (m *model) addUp(b *buyer) {
	for _, payout := range m.unexplained {
		m.double("wallet %s received %s once more than it withdrew it", b.address, payout.amount)
	}
	for skill, owned := range m.owns {
		if m.bought[skill] && !owned {
			m.lose("wallet %s paid for skill %s, and does not own it", b.address, skill)
		} else if owned && !m.bought[skill] {
			m.double("wallet %s owns skill %s, and never paid for it", b.address, skill)
		}
	}
	m.compare(b, "at the market", m.balance, sum(m.paid)-m.spent)
	m.compare(b, "on the chain", m.onChain, startingFunds-sum(m.paid)+sum(m.received))
}

func (m *model) compare(b *buyer, where string, has, due usdc.Amount) {
	if has < due {
		m.lose("wallet %s has %s %s, and should have %s", b.address, has, where, due)
	} else if has > due {
		m.double("wallet %s has %s %s, and should have %s", b.address, has, where, due)
	}
}

func sum(transfers []transfer) (total usdc.Amount) {
	for _, t := range transfers {
		total += t.amount
	}
	return total
}
