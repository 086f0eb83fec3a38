package faults

import (
	"testing"

	"github.com/stretchr/testify/require"
)

// A walletRun is one wallet that topped up, bought a search and a skill, and withdrew.
type walletRun struct {
	*finalState
	search, install, withdrawal *operation
}

func honestRun() (walletRun, evidence) {
	b := &buyer{}
	done := func(k kind, p proof) *operation {
		p.charged, p.answers = true, map[string]bool{"answer": true}
		return &operation{kind: k, buyer: b, outcome: succeeded, proofs: map[string]*proof{"first": &p}}
	}
	s := walletRun{
		finalState: &finalState{
			paid:     []transfer{{memo: "top-up", amount: 20_000}, {memo: "search", amount: 1_000}},
			received: []transfer{{amount: 8_000}},
			onChain:  startingFunds - 13_000, balance: 4_000, owns: map[string]bool{"shop": true},
		},
		search:     done(searchByTransfer, proof{memo: "search", price: 1_000}),
		install:    done(installByBalance, proof{price: 6_000}),
		withdrawal: done(withdrawal, proof{}),
	}
	s.install.skill, s.withdrawal.amount = "shop", 10_000
	return s, evidence{
		operations: []*operation{done(topUp, proof{memo: "top-up", price: 20_000}), s.search, s.install, s.withdrawal},
		wallets:    map[*buyer]*finalState{b: s.finalState},
	}
}

func TestTheModelFindsEachBrokenPromise(t *testing.T) {
	for name, c := range map[string]struct {
		injectFault   func(walletRun)
		lost, doubled int
	}{
		"nothing is wrong":        {injectFault: func(walletRun) {}},
		"the balance is short":    {injectFault: func(s walletRun) { s.balance-- }, lost: 1},
		"the balance is too much": {injectFault: func(s walletRun) { s.balance++ }, doubled: 1},
		"a request never ends":    {injectFault: func(s walletRun) { s.search.outcome = open }, lost: 1},
		"a skill is not owned":    {injectFault: func(s walletRun) { s.owns["shop"] = false }, lost: 1},
		"a skill is owned unpaid": {injectFault: func(s walletRun) { s.owns["other"] = true }, doubled: 1},
		"a payment buys twice": {
			injectFault: func(s walletRun) { s.search.proofs["first"].answers["another"] = true }, doubled: 1,
		},
		"a refusal is charged":    {injectFault: func(s walletRun) { s.install.outcome = refusedForFunds }, doubled: 1},
		"a transfer buys nothing": {injectFault: func(s walletRun) { s.search.proofs["first"].charged = false }, lost: 1},
		"a payout never arrives":  {injectFault: func(s walletRun) { s.received, s.onChain = nil, s.onChain-8_000 }, lost: 1},
		"a payout arrives twice": {injectFault: func(s walletRun) {
			s.received, s.onChain = append(s.received, s.received[0]), s.onChain+8_000
		}, doubled: 1},
		"an answer is unpaid": {injectFault: func(s walletRun) {
			s.paid, s.onChain, s.balance = s.paid[:1], s.onChain+1_000, s.balance-1_000
		}, doubled: 1},
		"a request is paid for twice": {injectFault: func(s walletRun) {
			s.search.proofs["second"] = &proof{price: 1_000, charged: true}
			s.balance -= 1_000
		}, doubled: 1},
	} {
		t.Run(name, func(t *testing.T) {
			s, e := honestRun()
			c.injectFault(s)
			v := judge(e)
			require.Len(t, v.lost, c.lost)
			require.Len(t, v.doubled, c.doubled)
		})
	}
}
