package solana

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	sol "github.com/gagliardetto/solana-go"
	"github.com/gagliardetto/solana-go/rpc"
	x402 "github.com/x402-foundation/x402/go/v2"
	"github.com/x402-foundation/x402/go/v2/mechanisms/svm"
	"github.com/x402-foundation/x402/go/v2/mechanisms/svm/exact/facilitator"

	"github.com/wayfare-market/wayfare/internal/pause"
)

// The payer chooses the priority fee and we pay it. These limits keep it to 5,000 lamports.
const (
	maxComputeUnits             uint32 = 100_000
	maxPriorityFeeMicroLamports uint64 = 50_000
)

const (
	confirmTimeout = 20 * time.Second
	firstPoll      = 100 * time.Millisecond
	slowestPoll    = time.Second
)

// NewFacilitator returns the x402 SDK's facilitator, running in this process.
// feePayer pays the network's fees in SOL, and must not be a wallet that pays through it.
func NewFacilitator(chain *Chain, feePayer sol.PrivateKey) x402.FacilitatorClient {
	scheme := facilitator.NewExactSvmScheme(&feePayerSigner{chain: chain, key: feePayer, address: feePayer.PublicKey()}, &facilitator.Config{
		MaxComputeUnits:             new(maxComputeUnits),
		MaxPriorityFeeMicroLamports: new(maxPriorityFeeMicroLamports),
	})
	return localFacilitator{x402.Newx402Facilitator().Register([]x402.Network{x402.Network(chain.network.ID)}, scheme)}
}

type localFacilitator struct{ *x402.X402Facilitator }

func (f localFacilitator) GetSupported(context.Context) (x402.SupportedResponse, error) {
	return f.X402Facilitator.GetSupported(), nil
}

// feePayerSigner gives the SDK's facilitator its key and its chain.
type feePayerSigner struct {
	chain   *Chain
	key     sol.PrivateKey
	address sol.PublicKey
	// unconfirmed keeps what was sent, by signature, for sending it again.
	unconfirmed sync.Map
}

func (s *feePayerSigner) GetAddresses(context.Context, string) []sol.PublicKey {
	return []sol.PublicKey{s.address}
}

func (s *feePayerSigner) SignTransaction(_ context.Context, tx *sol.Transaction, feePayer sol.PublicKey, _ string) error {
	if feePayer != s.address || len(tx.Signatures) == 0 || len(tx.Message.AccountKeys) == 0 || tx.Message.AccountKeys[0] != s.address {
		return fmt.Errorf("the transaction's fee payer is not %s", s.address)
	}
	message, err := tx.Message.MarshalBinary()
	if err == nil {
		tx.Signatures[0], err = s.key.Sign(message)
	}
	return err
}

func (s *feePayerSigner) SimulateTransaction(ctx context.Context, tx *sol.Transaction, _ string, options *svm.FacilitatorSimulateTransactionOptions) error {
	result, err := s.chain.rpc.SimulateTransactionWithOpts(ctx, tx, svm.SimulationRPCOpts(options))
	switch {
	case err != nil:
		return err
	case result == nil || result.Value == nil:
		return errors.New("simulateTransaction: the answer is empty")
	case result.Value.Err != nil:
		return fmt.Errorf("the transaction would fail: %v", result.Value.Err)
	}
	return nil
}

// SendTransaction returns the signature even if sending failed, since the
// node may have taken the transaction and only the answer been lost.
func (s *feePayerSigner) SendTransaction(ctx context.Context, tx *sol.Transaction, _ string) (sol.Signature, error) {
	raw, err := tx.MarshalBinary()
	if err != nil {
		return sol.Signature{}, err
	}
	s.unconfirmed.Store(tx.Signatures[0], raw)
	_ = s.chain.Send(ctx, raw)
	return tx.Signatures[0], nil
}

// ConfirmTransaction waits for the transaction. The SDK reports any error as
// pending, so the gate asks the chain itself whether it failed.
func (s *feePayerSigner) ConfirmTransaction(ctx context.Context, signature sol.Signature, _ string) error {
	ctx, cancel := context.WithTimeout(ctx, confirmTimeout)
	defer cancel()
	sent, _ := s.unconfirmed.LoadAndDelete(signature)
	for wait := firstPoll; ; wait = min(wait*3/2, slowestPoll) {
		if err := pause.For(ctx, wait); err != nil {
			return fmt.Errorf("wait for %s: %w", signature, err)
		}
		statuses, err := s.chain.rpc.GetSignatureStatuses(ctx, false, signature)
		if err != nil || len(statuses.Value) != 1 {
			continue
		}
		status := statuses.Value[0]
		if raw, ok := sent.([]byte); ok && status == nil && wait == slowestPoll {
			_ = s.chain.Send(ctx, raw)
		}
		if status == nil || status.ConfirmationStatus == rpc.ConfirmationStatusProcessed {
			continue
		}
		if status.Err != nil {
			return fmt.Errorf("transaction %s failed: %v", signature, status.Err)
		}
		return nil
	}
}
