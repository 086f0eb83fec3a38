package signerd_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/custody"
	"github.com/wayfare-market/wayfare/custody/client"
	"github.com/wayfare-market/wayfare/custody/orders"
	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/x402/chain"
	"github.com/wayfare-market/wayfare/x402/solana"
)

func TestAMoveStaysInTheTreasuryAndIsPaced(t *testing.T) {
	t.Parallel()
	m, ctx := testmarket.New(t), t.Context()
	next, cold, stranger := solana.NewKey(), solana.NewKey().Address(), solana.NewKey().Address()
	active, retired := next.Address(), m.Treasury
	for _, address := range []chain.Address{active, retired, stranger} {
		require.NoError(t, m.Cluster.Fund(ctx, address, int64(10*usdc.Dollar)))
	}
	require.NoError(t, m.Signer.Folder().Keys().Add(next))
	m.ChangeTreasury(func(treasury *custody.Treasury) {
		*treasury = custody.Treasury{Address: active, Retired: []chain.Address{retired}, Cold: cold, HotLimit: 4 * usdc.Dollar}
	})
	move := func(from, to chain.Address, amount usdc.Amount) error {
		_, err := client.Call(ctx, m.Signer.Client, custody.MoveRoute, custody.MoveRequest{
			Network: m.Chain.ID(), From: from, To: to, Amount: amount, FeePayer: m.FeePayer.Address(),
		})
		return err
	}
	require.ErrorContains(t, move(active, cold, usdc.Dollar), "is missing")
	require.NoError(t, m.Cluster.Fund(ctx, cold, 0))
	require.ErrorContains(t, move(active, stranger, usdc.Dollar), "moved only to "+cold.String())
	require.ErrorContains(t, move(active, retired, usdc.Dollar), "moved only to "+cold.String())
	require.ErrorContains(t, move(retired, stranger, usdc.Dollar), "moved only to "+active.String())
	require.ErrorContains(t, move(cold, active, usdc.Dollar), "no hot address")
	for _, amount := range []usdc.Amount{-1, 0, 7*usdc.Dollar + 1} {
		require.ErrorContains(t, move(active, cold, amount), "$7.00 can be moved")
	}

	require.NoError(t, move(active, cold, 7*usdc.Dollar))
	require.True(t, custody.Refused(move(active, cold, usdc.Dollar), custody.TooSoon))
	m.Blocks(200)
	require.NoError(t, move(active, cold, usdc.Dollar))
	for range custody.MovesPerHour {
		require.NoError(t, move(retired, active, usdc.Dollar))
	}
	require.True(t, custody.Refused(move(retired, active, usdc.Dollar), custody.TooSoon))
	m.Wait(time.Hour)
	require.NoError(t, move(retired, active, usdc.Dollar))
}

func TestTheKeyAndTheColdAddressChangeByOrderAndNoAddressIsForgotten(t *testing.T) {
	ann, bob, next := solana.NewKey(), solana.NewKey(), solana.NewKey()
	c, network := newCourt(t, ann, bob), solana.Devnet.ID
	treasury := func() custody.Treasury { return *c.statement().Treasuries[network] }
	first, cold, colder := treasury().Address, solana.NewKey().Address(), solana.NewKey().Address()
	change := &orders.ChangeKey{Network: network, Address: next.Address()}
	require.Equal(t, orders.Failed, c.order(change, ann, bob).State, "the signer has no such key yet")
	require.NoError(t, c.Folder().Keys().Add(next))
	c.order(change, ann)
	require.Equal(t, first, treasury().Address)
	c.order(change, ann, bob)
	require.Equal(t, []chain.Address{next.Address(), first}, treasury().HotAddresses())

	for _, address := range []chain.Address{cold, colder, cold, cold} {
		c.order(&orders.SetCold{Network: network, Address: address}, ann, bob)
	}
	for _, action := range []orders.Action{
		change, &orders.ChangeKey{Network: network, Address: first}, &orders.SetCold{Network: network, Address: first},
	} {
		require.Equal(t, orders.Failed, c.order(action, ann, bob).State, action.Summary())
	}
	require.Equal(t, []chain.Address{next.Address(), first, cold, colder}, treasury().Addresses())
}
