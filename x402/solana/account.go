package solana

import (
	"context"

	sol "github.com/gagliardetto/solana-go"
	associated "github.com/gagliardetto/solana-go/programs/associated-token-account"
	computebudget "github.com/gagliardetto/solana-go/programs/compute-budget"

	"github.com/wayfare-market/wayfare/x402/chain"
)

// SignOpening builds and signs a transaction that opens owner's USDC account, if it has none, at feePayer's cost.
// It needs no signature of owner's. It sends nothing, and leaves SignedSlot to the caller.
func (c *Chain) SignOpening(ctx context.Context, feePayer chain.Signer, owner chain.Address) (chain.Batch, error) {
	blockhash, lastValidHeight, err := c.Blockhash(ctx)
	if err != nil {
		return chain.Batch{}, err
	}
	paysFees := PublicKey(feePayer.Address())
	tx, err := sol.NewTransaction([]sol.Instruction{
		computebudget.NewSetComputeUnitPriceInstruction(priorityMicroLamports).Build(),
		associated.NewCreateIdempotentInstruction(paysFees, PublicKey(owner), c.network.USDC).Build(),
	}, blockhash, sol.TransactionPayer(paysFees))
	if err != nil {
		return chain.Batch{}, err
	}
	signature, err := signMessage(ctx, feePayer, tx)
	if err != nil {
		return chain.Batch{}, err
	}
	tx.Signatures = []sol.Signature{signature}
	raw, err := tx.MarshalBinary()
	return chain.Batch{Signature: chain.TxID(signature.String()), Transaction: raw, LastValidHeight: lastValidHeight}, err
}
