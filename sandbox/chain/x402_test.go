package chain_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/gagliardetto/solana-go"
	"github.com/gagliardetto/solana-go/rpc"
	"github.com/stretchr/testify/require"
	x402 "github.com/x402-foundation/x402/go/v2"
	"github.com/x402-foundation/x402/go/v2/mechanisms/svm"
	"github.com/x402-foundation/x402/go/v2/mechanisms/svm/exact/client"
	"github.com/x402-foundation/x402/go/v2/mechanisms/svm/exact/facilitator"
	signers "github.com/x402-foundation/x402/go/v2/signers/svm"
	"github.com/x402-foundation/x402/go/v2/types"

	"github.com/wayfare-market/wayfare/dev/testchain"
	"github.com/wayfare-market/wayfare/sandbox/chain"
)

// feePayer is the least that the SDK's facilitator needs of a signer.
type feePayer struct {
	key solana.PrivateKey
	rpc *rpc.Client
}

func (p feePayer) GetAddresses(context.Context, string) []solana.PublicKey {
	return []solana.PublicKey{p.key.PublicKey()}
}

func (p feePayer) SignTransaction(_ context.Context, tx *solana.Transaction, _ solana.PublicKey, _ string) error {
	message, err := tx.Message.MarshalBinary()
	if err == nil {
		tx.Signatures[0], err = p.key.Sign(message)
	}
	return err
}

func (p feePayer) SimulateTransaction(
	ctx context.Context, tx *solana.Transaction, _ string, _ *svm.FacilitatorSimulateTransactionOptions,
) error {
	result, err := p.rpc.SimulateTransactionWithOpts(ctx, tx, &rpc.SimulateTransactionOpts{Commitment: confirmed})
	if err == nil && result.Value.Err != nil {
		return fmt.Errorf("simulation failed: %v", result.Value.Err)
	}
	return err
}

func (p feePayer) SendTransaction(ctx context.Context, tx *solana.Transaction, _ string) (solana.Signature, error) {
	return p.rpc.SendTransactionWithOpts(ctx, tx, rpc.TransactionOpts{PreflightCommitment: confirmed})
}

func (p feePayer) ConfirmTransaction(ctx context.Context, signature solana.Signature, _ string) error {
	for range time.Tick(25 * time.Millisecond) {
		statuses, err := p.rpc.GetSignatureStatuses(ctx, false, signature)
		if err != nil {
			return err
		}
		if status := statuses.Value[0]; status != nil && status.Err != nil {
			return fmt.Errorf("transaction failed: %v", status.Err)
		} else if status != nil {
			break
		}
	}
	return nil
}

// sale is a funded buyer, a seller and a fee payer on a chain that runs by itself.
type sale struct {
	feePayer feePayer
	buyer    *client.ExactSvmScheme
	seller   solana.PublicKey
}

func newSale(t testing.TB, microUSDC int64) sale {
	t.Helper()
	c := testchain.New(t)
	buyer := solana.NewWallet().PrivateKey
	signer, err := signers.NewClientSignerFromPrivateKey(buyer.String())
	require.NoError(t, err)
	s := sale{
		feePayer: feePayer{key: solana.NewWallet().PrivateKey, rpc: rpc.New(c.URL)},
		buyer:    client.NewExactSvmScheme(signer, &svm.ClientConfig{RPCURL: c.URL}),
		seller:   solana.NewWallet().PublicKey(),
	}
	require.NoError(t, c.Fund(t.Context(), address(buyer.PublicKey()), microUSDC))
	require.NoError(t, c.Fund(t.Context(), address(s.seller), 0))
	require.NoError(t, c.Airdrop(t.Context(), address(s.feePayer.key.PublicKey()), 100*solana.LAMPORTS_PER_SOL))
	return s
}

func (s sale) terms(version int) types.PaymentRequirements {
	return types.PaymentRequirements{
		Scheme: svm.SchemeExact, Network: chain.Network, Asset: chain.Mint.String(),
		Amount: "1000", PayTo: s.seller.String(), MaxTimeoutSeconds: 60,
		Extra: map[string]any{
			"feePayer": s.feePayer.key.PublicKey().String(), svm.ExtraTransactionVersions: []any{float64(version)},
		},
	}
}

func (s sale) pay(ctx context.Context, terms types.PaymentRequirements) (types.PaymentPayload, error) {
	payment, err := s.buyer.CreatePaymentPayload(ctx, terms, x402.PaymentPayloadContext{})
	payment.Accepted = terms
	return payment, err
}

func TestTheSDKsFacilitatorSettlesItsClientsPaymentOnce(t *testing.T) {
	for version := range 2 {
		t.Run(fmt.Sprint("version ", version), func(t *testing.T) {
			t.Parallel()
			ctx, s := t.Context(), newSale(t, funds)
			terms := s.terms(version)
			payment, err := s.pay(ctx, terms)
			require.NoError(t, err)

			settled, err := facilitator.NewExactSvmScheme(s.feePayer).Settle(ctx, payment, terms, nil)
			require.NoError(t, err)
			require.True(t, settled.Success)
			require.Equal(t, 1000, usdcOf(t, s.feePayer.rpc, s.seller, confirmed))

			landed, err := s.feePayer.rpc.GetTransaction(ctx, solana.MustSignatureFromBase58(settled.Transaction),
				&rpc.GetTransactionOpts{
					Encoding: solana.EncodingBase64, Commitment: confirmed, MaxSupportedTransactionVersion: new(uint64(1)),
				})
			require.NoError(t, err)
			require.EqualValues(t, version, landed.Version)
			require.EqualValues(t, 2*signatureFee+1, landed.Meta.Fee)

			// A second facilitator remembers nothing, so only the chain can refuse the replay.
			_, err = facilitator.NewExactSvmScheme(s.feePayer).Settle(ctx, payment, terms, nil)
			require.ErrorContains(t, err, "AlreadyProcessed")
		})
	}
}
