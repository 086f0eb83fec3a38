package sender

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/custody"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/payout"
	"github.com/wayfare-market/wayfare/marketplace/treasury"
	"github.com/wayfare-market/wayfare/x402/chain"
)

func TestTheNextMove(t *testing.T) {
	active, retired, cold := chain.SolanaAddress([32]byte{1}), chain.SolanaAddress([32]byte{2}), chain.SolanaAddress([32]byte{3})
	stated := payout.Treasury{
		Treasury: custody.Treasury{Address: active, Retired: []chain.Address{retired}, Cold: cold, HotLimit: 8 * usdc.Dollar},
		Set:      treasury.Set{Addresses: []treasury.Address{{Wallet: active, FromSlot: 100}}},
	}
	has := func(amount usdc.Amount) chain.Holding { return chain.Holding{Exists: true, Amount: amount} }
	none, empty, full, dust := chain.Holding{}, has(0), has(10*usdc.Dollar), has(1)
	blocked := chain.Holding{Exists: true, Blocked: true, Amount: usdc.Dollar}
	keyMove := func(h chain.Holding) plan { return plan{payout.KeyMove, retired, active, h.Amount} }
	for name, c := range map[string]struct {
		active, retired, cold chain.Holding
		demand                payout.Demand
		want                  plan
	}{
		"a new key has no account":        {none, full, empty, payout.Demand{}, plan{kind: payout.OpenAccount, to: active}},
		"the old key is still paying":     {empty, full, empty, payout.Demand{OldestBatchSlot: new(int64(99))}, plan{}},
		"only the new key is paying":      {empty, full, empty, payout.Demand{OldestBatchSlot: new(int64(100))}, keyMove(full)},
		"the day's first dust":            {empty, dust, empty, payout.Demand{}, keyMove(dust)},
		"more dust":                       {empty, dust, empty, payout.Demand{KeyMoves: 1}, plan{}},
		"dust that a payout waits for":    {empty, dust, empty, payout.Demand{KeyMoves: 1, WaitsForFunds: true}, keyMove(dust)},
		"a frozen key stops no sweep":     {full, blocked, empty, payout.Demand{}, plan{payout.Sweep, active, cold, 4 * usdc.Dollar}},
		"the surplus is owed":             {full, empty, empty, payout.Demand{Owed: 2 * usdc.Dollar}, plan{}},
		"the cold address has no account": {full, empty, none, payout.Demand{}, plan{}},
		"the cold account is blocked":     {full, empty, blocked, payout.Demand{}, plan{}},
	} {
		holdings := treasury.Holdings{Of: map[chain.Address]chain.Holding{active: c.active, retired: c.retired, cold: c.cold}}
		next, needed := nextMove(stated, holdings, c.demand)
		if !needed {
			next = plan{}
		}
		require.Equal(t, c.want, next, name)
	}
}
