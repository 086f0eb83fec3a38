package wallet

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	sol "github.com/gagliardetto/solana-go"
	"github.com/gagliardetto/solana-go/programs/token"
	x402 "github.com/x402-foundation/x402/go/v2"
	"github.com/x402-foundation/x402/go/v2/mechanisms/svm"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/x402/chain"
	"github.com/wayfare-market/wayfare/x402/solana"
)

// Key returns a Signer that holds a Solana key in memory.
func Key[K solana.PrivateKey](key K) Signer {
	return keySigner{sol.PrivateKey(key), solana.Key(key).Address().String()}
}

type keySigner struct {
	key     sol.PrivateKey
	address string
}

func (s keySigner) Address() string { return s.address }

func (s keySigner) Sign(_ context.Context, message []byte) ([]byte, error) {
	signature, err := s.key.Sign(message)
	return signature[:], err
}

// Solana returns the Network that pays in chain's USDC.
func Solana(chain *solana.Chain) Network { return solanaNetwork{chain} }

type solanaNetwork struct{ chain *solana.Chain }

func (n solanaNetwork) ID() string    { return n.chain.Network().ID }
func (n solanaNetwork) Asset() string { return n.chain.Network().USDC.String() }

func (n solanaNetwork) Funds(ctx context.Context, address string) (usdc.Amount, error) {
	owner, err := chain.ParseAddress(address)
	if err != nil {
		return 0, err
	}
	holding, err := n.chain.Holding(ctx, owner)
	if holding.Blocked {
		return 0, err
	}
	return holding.Amount, err
}

// Transfer builds what the SDK's client would, but lets the terms choose only
// payee, amount, memo and fee payer. That client also lets a seller add
// recipients, pick the blockhash, and make the payer pay the network's fee.
func (n solanaNetwork) Transfer(ctx context.Context, signer Signer, terms x402.PaymentRequirements) (x402.PaymentPayload, error) {
	var payer, payee, feePayer sol.PublicKey
	feePayerAddress, _ := terms.Extra["feePayer"].(string)
	memo, _ := terms.Extra["memo"].(string)
	amount, err := amountOf(terms)
	if err := errors.Join(err, payer.Set(signer.Address()), payee.Set(terms.PayTo), feePayer.Set(feePayerAddress)); err != nil {
		return x402.PaymentPayload{}, fmt.Errorf("the terms are malformed: %w", err)
	}
	if feePayer == payer || len(memo) > svm.MaxMemoBytes || svm.UsesSplitTerms(terms) {
		return x402.PaymentPayload{}, fmt.Errorf("the terms ask for more than a plain transfer: %v", slices.Sorted(maps.Keys(terms.Extra)))
	}
	if memo == "" {
		// Two equal payments within one block would otherwise be the same transaction.
		memo = newID()
	}
	version, err := svm.ResolveTransactionVersion(terms.Extra)
	if err != nil {
		return x402.PaymentPayload{}, err
	}
	blockhash, _, err := n.chain.Blockhash(ctx)
	if err != nil {
		return x402.PaymentPayload{}, err
	}
	network := n.chain.Network()
	tx, err := svm.BuildClientTransaction(version, feePayer, blockhash, []sol.Instruction{
		token.NewTransferCheckedInstruction(uint64(max(amount, 0)), usdc.Decimals, solana.PublicKey(network.TokenAccount(chain.SolanaAddress(payer))), network.USDC, solana.PublicKey(network.TokenAccount(chain.SolanaAddress(payee))), payer, nil).Build(),
		sol.NewInstruction(sol.MemoProgramID, nil, []byte(memo)),
	}, svm.DefaultComputeUnitLimit, svm.DefaultComputeUnitPriceMicrolamports)
	if err != nil {
		return x402.PaymentPayload{}, err
	}
	message, err := tx.Message.MarshalBinary()
	if err != nil {
		return x402.PaymentPayload{}, err
	}
	signature, err := signer.Sign(ctx, message)
	if err != nil {
		return x402.PaymentPayload{}, err
	}
	// The fee payer signs first, later.
	tx.Signatures = []sol.Signature{{}, sol.SignatureFromBytes(signature)}
	encoded, err := svm.EncodeTransaction(tx)
	return x402.PaymentPayload{Payload: (&svm.ExactSvmPayload{Transaction: encoded}).ToMap()}, err
}
