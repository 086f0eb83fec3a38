package signer_test

import (
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/custody/signerd"
	"github.com/wayfare-market/wayfare/dev/testchain"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/payout/signer"
	sandboxchain "github.com/wayfare-market/wayfare/sandbox/chain"
	"github.com/wayfare-market/wayfare/x402/chain"
	"github.com/wayfare-market/wayfare/x402/solana"
)

func TestAFullBatchPaysEachWalletOnceWhoeverPaysItsFee(t *testing.T) {
	t.Parallel()
	cluster, ctx, treasury := testchain.New(t), t.Context(), solana.NewKey()
	node, err := solana.NewChain(cluster.URL, solana.Devnet)
	require.NoError(t, err)
	require.NoError(t, cluster.Fund(ctx, treasury.Address(), int64(usdc.Dollar)))
	newPayee := func() chain.Transfer {
		return chain.Transfer{To: solana.NewKey().Address(), Amount: usdc.Cent, OpensAccount: true}
	}
	remote, err := signerd.StartLocal(ctx, signerd.LocalConfig{
		Folder: signerd.Folder(t.TempDir()), Network: node, Key: treasury, Market: "https://market.example",
		Now: time.Now, Logger: slog.New(slog.DiscardHandler),
	})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, remote.Stop()) })
	for _, feePayer := range []solana.Key{solana.NewKey(), solana.NewKey()} {
		require.NoError(t, cluster.Airdrop(ctx, feePayer.Address(), solana.LamportsPerSOL))
		var transfers []chain.Transfer
		for node.Fits(append(transfers, newPayee())) {
			transfers = append(transfers, newPayee())
		}
		require.NotEmpty(t, transfers)
		batch, err := signer.New(node, remote.Client, feePayer).SignBatch(ctx, treasury.Address(), transfers)
		require.NoError(t, err)
		for range 2 {
			require.NoError(t, node.Send(ctx, batch.Transaction))
			require.NoError(t, cluster.Advance(ctx, sandboxchain.FinalityBlocks+2))
		}

		final, err := node.Tip(ctx, chain.Finalized)
		require.NoError(t, err)
		state, _, err := node.FollowBatch(ctx, batch, final)
		require.NoError(t, err)
		require.Equal(t, chain.BatchFinal, state)
		for _, transfer := range transfers {
			holding, err := node.Holding(ctx, transfer.To)
			require.NoError(t, err)
			require.Equal(t, usdc.Cent, holding.Amount)
		}
	}
}
