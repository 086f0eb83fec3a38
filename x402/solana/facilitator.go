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
	"github.com/wayfare-market/wayfare/x402/chain"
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

// A Facilitator is the x402 SDK's facilitator, running in this process.
type Facilitator struct {
	sdk    *x402.X402Facilitator
	signer *feePayerSigner
}

// NewFacilitator returns a facilitator whose feePayer pays the network's fees
// in SOL. That key must not be a wallet that pays or is paid through it.
func NewFacilitator[K PrivateKey](c *Chain, feePayer K) *Facilitator {
	key := sol.PrivateKey(feePayer)
	signer := &feePayerSigner{chain: c, key: key, address: key.PublicKey()}
	scheme := facilitator.NewExactSvmScheme(signer, &facilitator.Config{
		MaxComputeUnits:             new(maxComputeUnits),
		MaxPriorityFeeMicroLamports: new(maxPriorityFeeMicroLamports),
	})
	return &Facilitator{x402.Newx402Facilitator().Register([]x402.Network{x402.Network(c.network.ID)}, scheme), signer}
}

// GetSupported implements x402.FacilitatorClient.
func (f *Facilitator) GetSupported(context.Context) (x402.SupportedResponse, error) {
	return f.sdk.GetSupported(), nil
}

// Verify implements x402.FacilitatorClient.
func (f *Facilitator) Verify(ctx context.Context, payload, terms []byte) (*x402.VerifyResponse, error) {
	return f.sdk.Verify(ctx, payload, terms)
}

// Settle implements x402.FacilitatorClient. It verifies the payment again.
func (f *Facilitator) Settle(ctx context.Context, payload, terms []byte) (*x402.SettleResponse, error) {
	return f.sdk.Settle(ctx, payload, terms)
}

// settleVerified signs and sends a transaction and returns it once it has
// landed. It checks nothing, so give it only what Verify has just accepted.
func (f *Facilitator) settleVerified(ctx context.Context, tx *sol.Transaction) (landed Transaction, err error) {
	if err := f.signer.SignTransaction(ctx, tx, f.signer.address, ""); err != nil {
		return landed, err
	}
	signature, err := f.signer.SendTransaction(ctx, tx, "")
	if err != nil {
		return landed, err
	}
	err = f.signer.await(ctx, signature, func(ctx context.Context) (err error) {
		landed, err = f.signer.chain.Transaction(ctx, chain.TxID(signature.String()), chain.Confirmed)
		return err
	})
	return landed, err
}

// feePayerSigner gives the SDK's facilitator its key and its chain.
type feePayerSigner struct {
	chain   *Chain
	key     sol.PrivateKey
	address sol.PublicKey
	// unconfirmed holds the bytes of each sent transaction by its signature, so that await can send them again.
	unconfirmed sync.Map
}

func (s *feePayerSigner) GetAddresses(context.Context, string) []sol.PublicKey {
	return []sol.PublicKey{s.address}
}

func (s *feePayerSigner) SignTransaction(_ context.Context, tx *sol.Transaction, feePayer sol.PublicKey, _ string) error {
	namesUsFirst := len(tx.Message.AccountKeys) > 0 && tx.Message.AccountKeys[0] == s.address
	if feePayer != s.address || !namesUsFirst || len(tx.Signatures) == 0 {
		return fmt.Errorf("the transaction's fee payer is not %s", s.address)
	}
	message, err := tx.Message.MarshalBinary()
	if err == nil {
		tx.Signatures[0], err = s.key.Sign(message)
	}
	return err
}

func (s *feePayerSigner) SimulateTransaction(
	ctx context.Context, tx *sol.Transaction, _ string, options *svm.FacilitatorSimulateTransactionOptions,
) error {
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

// ConfirmTransaction waits for the transaction. The SDK reports every error from here as a pending settlement, even a
// failed transaction, so the gate asks the chain itself.
func (s *feePayerSigner) ConfirmTransaction(ctx context.Context, signature sol.Signature, _ string) error {
	var status *rpc.SignatureStatusesResult
	err := s.await(ctx, signature, func(ctx context.Context) error {
		statuses, err := s.chain.rpc.GetSignatureStatuses(ctx, false, signature)
		seen := err == nil && len(statuses.Value) == 1 && statuses.Value[0] != nil
		if !seen || statuses.Value[0].ConfirmationStatus == rpc.ConfirmationStatusProcessed {
			return chain.ErrNotSeen
		}
		status = statuses.Value[0]
		return nil
	})
	if err == nil && status.Err != nil {
		return fmt.Errorf("transaction %s failed: %v", signature, status.Err)
	}
	return err
}

// await polls until check succeeds. A transaction that is slow to land is sent again.
func (s *feePayerSigner) await(ctx context.Context, signature sol.Signature, check func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, confirmTimeout)
	defer cancel()
	sent, _ := s.unconfirmed.LoadAndDelete(signature)
	polls := pause.Polls(firstPoll, slowestPoll)
	for {
		wait := polls.Next()
		if err := pause.For(ctx, wait); err != nil {
			return fmt.Errorf("wait for %s: %w", signature, err)
		}
		if check(ctx) == nil {
			return nil
		}
		if raw, ok := sent.([]byte); ok && wait == slowestPoll {
			_ = s.chain.Send(ctx, raw)
		}
	}
}
