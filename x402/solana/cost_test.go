package solana_test

import (
	"testing"
	"time"

	sol "github.com/gagliardetto/solana-go"
	associated "github.com/gagliardetto/solana-go/programs/associated-token-account"
	"github.com/gagliardetto/solana-go/programs/system"
	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/testchain"
	"github.com/wayfare-market/wayfare/x402/chain"
	"github.com/wayfare-market/wayfare/x402/solana"
)

func TestATransactionCostsWhatItsFeePayerLost(t *testing.T) {
	t.Parallel()
	cluster, key := testchain.New(t), solana.NewKey()
	client, err := solana.NewChain(cluster.URL, solana.Devnet)
	require.NoError(t, err)
	require.NoError(t, cluster.Airdrop(t.Context(), key.Address(), solana.LamportsPerSOL))
	feePayer := solana.PublicKey(key.Address())
	open := func() sol.Instruction {
		return associated.NewCreateIdempotentInstruction(feePayer, sol.NewWallet().PublicKey(), solana.Devnet.USDC).Build()
	}
	land := func(instructions ...sol.Instruction) (landed chain.Transaction, lost int64) {
		before, err := client.Lamports(t.Context(), key.Address())
		require.NoError(t, err)
		blockhash, _, err := client.Blockhash(t.Context())
		require.NoError(t, err)
		tx, err := sol.NewTransaction(instructions, blockhash, sol.TransactionPayer(feePayer))
		require.NoError(t, err)
		_, err = tx.Sign(func(sol.PublicKey) *sol.PrivateKey { return new(sol.PrivateKey(key)) })
		require.NoError(t, err)
		raw, err := tx.MarshalBinary()
		require.NoError(t, err)
		require.NoError(t, client.Send(t.Context(), raw))
		require.Eventually(t, func() bool {
			landed, err = client.Transaction(t.Context(), chain.TxID(tx.Signatures[0].String()), chain.Confirmed)
			return err == nil
		}, time.Minute, 20*time.Millisecond)
		after, err := client.Lamports(t.Context(), key.Address())
		require.NoError(t, err)
		return landed, before - after
	}

	opened, lost := land(open())
	require.Equal(t, lost, opened.Cost)
	require.Greater(t, opened.Cost, 100*opened.FeeLamports, "the rent is most of it")

	overdraw := system.NewTransferInstruction(2*solana.LamportsPerSOL, feePayer, sol.NewWallet().PublicKey()).Build()
	failed, lost := land(open(), overdraw)
	require.True(t, failed.Failed)
	require.Equal(t, lost, failed.Cost)
	require.Equal(t, failed.FeeLamports, failed.Cost, "a failed transaction pays its fee, and no rent")
}
