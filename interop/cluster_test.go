//go:build interop

package interop

import (
	"context"
	"errors"
	"os"
	"testing"
	"time"

	sol "github.com/gagliardetto/solana-go"
	associated "github.com/gagliardetto/solana-go/programs/associated-token-account"
	"github.com/gagliardetto/solana-go/programs/system"
	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/internal/pause"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/audit"
	sandboxchain "github.com/wayfare-market/wayfare/sandbox/chain"
	"github.com/wayfare-market/wayfare/x402/chain"
	"github.com/wayfare-market/wayfare/x402/solana"
	"github.com/wayfare-market/wayfare/x402/wallet"
)

// A cluster is a node, and a key that has SOL and USDC there.
type cluster struct {
	*solana.Chain
	url string
	key solana.Key
	// poll is slow enough for a public endpoint's rate limit.
	poll time.Duration
}

// openCluster gives devnet if the environment names a node and a key, and otherwise a sandbox's chain.
func openCluster(t *testing.T) cluster {
	c := cluster{url: os.Getenv("WAYFARE_DEVNET_RPC_URL"), poll: 2 * time.Second}
	var err error
	if c.url != "" {
		c.key, err = solana.ParseKey([]byte(fileText(t, os.Getenv("WAYFARE_DEVNET_KEY_FILE"))))
		require.NoError(t, err)
	} else {
		own, err := sandboxchain.Start(t.Context(), sandboxchain.Config{Dir: t.TempDir(), SlotTime: 50 * time.Millisecond})
		require.NoError(t, err)
		t.Cleanup(own.Stop)
		c.url, c.key, c.poll = own.URL, solana.NewKey(), 100*time.Millisecond
		require.NoError(t, errors.Join(own.Airdrop(t.Context(), c.key.Address(), sol.LAMPORTS_PER_SOL), own.Fund(t.Context(), c.key.Address(), int64(usdc.Dollar))))
	}
	c.Chain, err = solana.NewChain(c.url, solana.Devnet)
	require.NoError(t, err)
	// This is what keeps the suite off mainnet.
	require.NoError(t, c.CheckNetwork(t.Context()))
	return c
}

func (c cluster) payer() sol.PublicKey { return solana.PublicKey(c.key.Address()) }

func (c cluster) await(t *testing.T, what string, done func() bool) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	for !done() {
		require.NoError(t, pause.For(ctx, c.poll), "waiting for %s", what)
	}
}

func (c cluster) tip(t *testing.T, commitment chain.Commitment) chain.Position {
	t.Helper()
	tip, err := c.Tip(t.Context(), commitment)
	require.NoError(t, err)
	return tip
}

// land returns once the transaction is final.
func (c cluster) land(t *testing.T, blockhash sol.Hash, instructions ...sol.Instruction) (landed solana.Transaction) {
	t.Helper()
	tx, err := sol.NewTransaction(instructions, blockhash, sol.TransactionPayer(c.payer()))
	require.NoError(t, err)
	_, err = tx.Sign(func(sol.PublicKey) *sol.PrivateKey { return (*sol.PrivateKey)(&c.key) })
	require.NoError(t, err)
	raw, err := tx.MarshalBinary()
	require.NoError(t, err)
	c.await(t, "a transaction to be final", func() bool {
		// Sending the same bytes again must be harmless.
		_ = c.Send(t.Context(), raw)
		landed, err = c.Transaction(t.Context(), chain.TxID(tx.Signatures[0].String()), chain.Finalized)
		return !errors.Is(err, chain.ErrNotSeen)
	})
	require.NoError(t, err)
	return landed
}

func TestClusterAnswersAsTheMarketAssumes(t *testing.T) {
	c, ctx := openCluster(t), t.Context()
	began := c.tip(t, chain.Finalized)
	require.LessOrEqual(t, began.Slot, c.tip(t, chain.Confirmed).Slot)
	blockhash, lastValidHeight, err := c.Blockhash(ctx)
	require.NoError(t, err)
	witnessed, err := c.Witness(ctx, blockhash)
	require.NoError(t, err)
	require.Less(t, lastValidHeight, witnessed.Height+300, "the gate gives a payment up after 300 blocks")
	_, err = c.Witness(ctx, sol.Hash{1})
	require.ErrorIs(t, err, solana.ErrUnknownBlockhash)

	owners := []chain.Address{c.key.Address()}
	for range 150 {
		owners = append(owners, solana.NewKey().Address())
	}
	holdings, err := c.Holdings(ctx, owners...)
	require.NoError(t, err)
	require.GreaterOrEqual(t, holdings[0].Amount, 10*usdc.Cent, "the key needs devnet USDC")
	require.False(t, holdings[150].Exists)

	named := owners[1]
	landed := c.land(t, blockhash, system.NewTransferInstruction(1_000_000, c.payer(), solana.PublicKey(named)).Build(), sol.NewInstruction(sol.MemoProgramID, nil, []byte("a-memo")))
	require.False(t, landed.Failed)
	require.Positive(t, landed.FeeLamports)
	var mentions []chain.Mention
	for mention, err := range c.History(ctx, named, began.Slot, landed.Slot) {
		require.NoError(t, err)
		mentions = append(mentions, mention)
	}
	require.Len(t, mentions, 1)
	require.Equal(t, landed.Signature, mentions[0].Signature)
	require.Contains(t, mentions[0].Memo, "a-memo")

	unsent := chain.TxID(chain.Solana.Encode(solana.NewKey()))
	_, err = c.Transaction(ctx, unsent, chain.Confirmed)
	require.ErrorIs(t, err, chain.ErrNotSeen)
	for signature, want := range map[chain.TxID]bool{unsent: true, landed.Signature: false} {
		absent, err := c.Absent(ctx, signature, began.Slot, landed.Slot)
		require.NoError(t, err)
		require.Equal(t, want, absent)
	}
	for _, err = range c.History(ctx, named, began.Slot, landed.Slot+1_000_000) {
		continue
	}
	require.Error(t, err, "a node must refuse a slot that it has not reached")

	c.await(t, "a blockhash to expire", func() bool { return c.tip(t, chain.Finalized).Height > lastValidHeight+10 })
	_, err = c.Witness(ctx, blockhash)
	require.ErrorIs(t, err, solana.ErrUnknownBlockhash)
}

func TestClusterTakesAPaymentAndPaysItOut(t *testing.T) {
	c, ctx := openCluster(t), t.Context()
	feePayer := solana.NewKey()
	blockhash, _, err := c.Blockhash(ctx)
	require.NoError(t, err)
	m := testmarket.New(t, func(config *marketplace.Config) {
		require.False(t, c.land(t, blockhash,
			associated.NewCreateIdempotentInstruction(c.payer(), solana.PublicKey(config.Treasury), solana.Devnet.USDC).Build(),
			system.NewTransferInstruction(2_000_000, c.payer(), solana.PublicKey(feePayer.Address())).Build()).Failed)
		config.Chain, config.FeePayer = c.Chain, feePayer
		config.Facilitator = solana.NewFacilitator(c.Chain, feePayer)
		if url := os.Getenv("WAYFARE_DEVNET_FACILITATOR_URL"); url != "" {
			config.Facilitator, err = solana.RemoteFacilitator(url)
			require.NoError(t, err)
		}
	})
	config := m.Buyer(0).Config
	config.Dir, config.Signer = t.TempDir(), wallet.Key(c.key)
	buyer, before := m.Client(config), m.OnChain(c.key.Address())

	_, err = buyer.TopUp(ctx, 5*usdc.Cent)
	require.NoError(t, err)
	withdrawn, err := buyer.Withdraw(ctx, 5*usdc.Cent)
	require.NoError(t, err)
	c.await(t, "the payout", func() bool {
		if err := m.Sender.Pay(ctx); err != nil {
			t.Log(err)
		}
		account, err := buyer.Account(ctx)
		require.NoError(t, err)
		return account.Payouts[0].State == api.PayoutPaid
	})
	require.Equal(t, before-withdrawn.Charges, m.OnChain(c.key.Address()))
	require.NoError(t, m.Reconciler.Reconcile(ctx))
	report, err := audit.Run(ctx, m.DB, c.Chain, m.Signer.Identity(), m.Signer.Client)
	require.NoError(t, err)
	require.Empty(t, report.Findings)
}
