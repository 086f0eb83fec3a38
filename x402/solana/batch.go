package solana

import (
	"context"
	"crypto/rand"
	"errors"

	sol "github.com/gagliardetto/solana-go"
	associated "github.com/gagliardetto/solana-go/programs/associated-token-account"
	computebudget "github.com/gagliardetto/solana-go/programs/compute-budget"

	"github.com/wayfare-market/wayfare/x402/chain"
)

const (
	// batchRoom is how many plain transfers fit in a transaction's 1,232 bytes.
	// Opening an account takes the room of one more.
	batchRoom = 14
	// priorityMicroLamports helps a batch into a busy block, for at most 14,000 lamports.
	priorityMicroLamports = 10_000
	// expiryMargin is in blocks. A cluster still accepts a transaction one block after the height that its RPC
	// gives as the last.
	expiryMargin = 10
)

// Fits reports whether one batch can hold all the transfers.
func (*Chain) Fits(transfers []chain.Transfer) bool {
	room := len(transfers)
	for _, transfer := range transfers {
		if transfer.OpensAccount {
			room++
		}
	}
	return room <= batchRoom
}

// SignBatch builds and signs one transaction that makes the transfers from treasury. It sends nothing, and leaves
// SignedSlot to the caller. feePayer pays the network's fee and the rent of new accounts, and may be treasury.
func (c *Chain) SignBatch(ctx context.Context, treasury, feePayer chain.Signer, transfers []chain.Transfer) (chain.Batch, error) {
	blockhash, lastValidHeight, err := c.Blockhash(ctx)
	if err != nil {
		return chain.Batch{}, err
	}
	from, paysFees := treasury.Address(), PublicKey(feePayer.Address())
	instructions := []sol.Instruction{
		computebudget.NewSetComputeUnitPriceInstruction(priorityMicroLamports).Build(),
		// Two batches with the same transfers and blockhash would otherwise be one transaction.
		sol.NewInstruction(sol.MemoProgramID, nil, []byte(rand.Text())),
	}
	for _, transfer := range transfers {
		if transfer.OpensAccount {
			open := associated.NewCreateIdempotentInstruction(paysFees, PublicKey(transfer.To), c.network.USDC)
			instructions = append(instructions, open.Build())
		}
		instructions = append(instructions, c.transferInstruction(from, transfer.To, transfer.Amount))
	}
	tx, err := sol.NewTransaction(instructions, blockhash, sol.TransactionPayer(paysFees))
	if err != nil {
		return chain.Batch{}, err
	}
	signers := map[sol.PublicKey]chain.Signer{PublicKey(from): treasury, paysFees: feePayer}
	for _, address := range tx.Message.Signers() {
		signature, err := signMessage(ctx, signers[address], tx)
		if err != nil {
			return chain.Batch{}, err
		}
		tx.Signatures = append(tx.Signatures, signature)
	}
	raw, err := tx.MarshalBinary()
	return chain.Batch{Signature: chain.TxID(tx.Signatures[0].String()), Transaction: raw, LastValidHeight: lastValidHeight}, err
}

// FollowBatch says where a batch stands, and returns its transaction if that is final.
//
// final is the finalized tip, and must have been read before the call. Only a search that starts after the
// blockhash has expired proves that the batch will never land.
func (c *Chain) FollowBatch(ctx context.Context, batch chain.Batch, final chain.Position) (chain.BatchState, Transaction, error) {
	landed, err := c.Transaction(ctx, batch.Signature, chain.Finalized)
	if err == nil {
		return chain.BatchFinal, landed, nil
	}
	if !errors.Is(err, chain.ErrNotSeen) {
		return chain.BatchPending, Transaction{}, err
	}
	switch absent, err := c.Absent(ctx, batch.Signature, batch.SignedSlot, final.Slot); {
	case err != nil || !absent:
		return chain.BatchPending, Transaction{}, err
	case final.Height > batch.LastValidHeight+expiryMargin:
		return chain.BatchExpired, Transaction{}, nil
	default:
		return chain.BatchUnseen, Transaction{}, nil
	}
}
