package solana

import (
	"context"
	"crypto/rand"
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
	"github.com/wayfare-market/wayfare/x402/wire"
)

// SignPayment returns the payload by which payer pays terms. It sends nothing.
//
// It builds what the x402 SDK's client would, but lets the terms choose only payee, amount, memo and fee payer.
// The SDK's client also lets a seller add recipients, pick the blockhash, and make the payer pay the network's fee.
func (c *Chain) SignPayment(
	ctx context.Context, payer chain.Signer, terms x402.PaymentRequirements,
) (none x402.PaymentPayload, _ error) {
	feePayerAddress, _ := terms.Extra["feePayer"].(string)
	memo, _ := terms.Extra["memo"].(string)
	amount, badAmount := wire.AmountOf(terms)
	var payee, feePayer sol.PublicKey
	if err := errors.Join(badAmount, payee.Set(terms.PayTo), feePayer.Set(feePayerAddress)); err != nil {
		return none, fmt.Errorf("the terms are malformed: %w", err)
	}
	from := payer.Address()
	if feePayer == PublicKey(from) || len(memo) > svm.MaxMemoBytes || svm.UsesSplitTerms(terms) {
		return none, fmt.Errorf("the terms ask for more than a plain transfer: %v", slices.Sorted(maps.Keys(terms.Extra)))
	}
	if memo == "" {
		// Two equal payments within one block would otherwise be the same transaction.
		memo = rand.Text()
	}
	version, err := svm.ResolveTransactionVersion(terms.Extra)
	if err != nil {
		return none, err
	}
	blockhash, _, err := c.Blockhash(ctx)
	if err != nil {
		return none, err
	}
	tx, err := svm.BuildClientTransaction(version, feePayer, blockhash, []sol.Instruction{
		c.transferInstruction(from, chain.SolanaAddress(payee), amount),
		sol.NewInstruction(sol.MemoProgramID, nil, []byte(memo)),
	}, svm.DefaultComputeUnitLimit, svm.DefaultComputeUnitPriceMicrolamports)
	if err != nil {
		return none, err
	}
	signature, err := signMessage(ctx, payer, tx)
	if err != nil {
		return none, err
	}
	// The first signature is the fee payer's, which the facilitator adds.
	tx.Signatures = []sol.Signature{{}, signature}
	encoded, err := svm.EncodeTransaction(tx)
	return x402.PaymentPayload{Payload: (&svm.ExactSvmPayload{Transaction: encoded}).ToMap()}, err
}

// transferInstruction moves USDC between the accounts of two wallets.
func (c *Chain) transferInstruction(from, to chain.Address, amount usdc.Amount) sol.Instruction {
	return token.NewTransferCheckedInstruction(uint64(max(amount, 0)), usdc.Decimals,
		c.network.tokenAccount(from), c.network.USDC, c.network.tokenAccount(to), PublicKey(from), nil).Build()
}

func signMessage(ctx context.Context, signer chain.Signer, tx *sol.Transaction) (sol.Signature, error) {
	message, err := tx.Message.MarshalBinary()
	if err != nil {
		return sol.Signature{}, err
	}
	signature, err := signer.Sign(ctx, message)
	return sol.SignatureFromBytes(signature), err
}
