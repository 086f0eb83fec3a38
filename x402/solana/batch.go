package solana

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"

	sol "github.com/gagliardetto/solana-go"
	associated "github.com/gagliardetto/solana-go/programs/associated-token-account"
	computebudget "github.com/gagliardetto/solana-go/programs/compute-budget"
	"github.com/x402-foundation/x402/go/v2/mechanisms/svm"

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

// DraftBatch builds one transaction that makes the transfers from treasury, and has treasury sign it. It sends nothing.
// feePayer will pay the network's fee and the rent of new accounts.
func (c *Chain) DraftBatch(
	ctx context.Context, treasury chain.Signer, feePayer chain.Address, transfers []chain.Transfer,
) (chain.Draft, error) {
	final, err := c.Tip(ctx, chain.Finalized)
	if err != nil {
		return chain.Draft{}, err
	}
	blockhash, lastValidHeight, err := c.Blockhash(ctx)
	if err != nil {
		return chain.Draft{}, err
	}
	draft := chain.Draft{
		From: treasury.Address(), FeePayer: feePayer, Transfers: transfers, Anchor: blockhash.String(),
		// Two batches with the same transfers and blockhash would otherwise be one transaction.
		Memo: rand.Text(), SignedSlot: final.Slot, LastValidHeight: lastValidHeight,
	}
	tx, err := c.buildBatch(draft)
	if err != nil {
		return chain.Draft{}, err
	}
	if draft.MessageHash, err = svm.MessageHash(tx); err != nil {
		return chain.Draft{}, err
	}
	signature, err := signMessage(ctx, treasury, tx)
	draft.Signature = signature[:]
	return draft, err
}

// CompleteBatch builds the draft's transaction again, and adds the fee payer's signature. It sends nothing.
func (c *Chain) CompleteBatch(ctx context.Context, draft chain.Draft, feePayer chain.Signer) (chain.Batch, error) {
	tx, err := c.buildBatch(draft)
	if err != nil {
		return chain.Batch{}, err
	}
	signature, err := signMessage(ctx, feePayer, tx)
	if err != nil {
		return chain.Batch{}, err
	}
	tx.Signatures = []sol.Signature{signature}
	if draft.From != draft.FeePayer {
		tx.Signatures = append(tx.Signatures, sol.SignatureFromBytes(draft.Signature))
	}
	if err := tx.VerifySignatures(); err != nil {
		return chain.Batch{}, fmt.Errorf("the batch was signed for another transaction, perhaps by another release: %w", err)
	}
	raw, err := tx.MarshalBinary()
	return chain.Batch{
		Signature: chain.TxID(signature.String()), Transaction: raw,
		SignedSlot: draft.SignedSlot, LastValidHeight: draft.LastValidHeight,
	}, err
}

// SignBatch drafts and completes a batch, for a caller that has both keys. They may be the same.
func (c *Chain) SignBatch(ctx context.Context, treasury, feePayer chain.Signer, transfers []chain.Transfer) (chain.Batch, error) {
	draft, err := c.DraftBatch(ctx, treasury, feePayer.Address(), transfers)
	if err != nil {
		return chain.Batch{}, err
	}
	return c.CompleteBatch(ctx, draft, feePayer)
}

func (c *Chain) buildBatch(draft chain.Draft) (*sol.Transaction, error) {
	blockhash, err := sol.HashFromBase58(draft.Anchor)
	if err != nil {
		return nil, fmt.Errorf("read the batch's blockhash: %w", err)
	}
	paysFees := PublicKey(draft.FeePayer)
	instructions := []sol.Instruction{
		computebudget.NewSetComputeUnitPriceInstruction(priorityMicroLamports).Build(),
		sol.NewInstruction(sol.MemoProgramID, nil, []byte(draft.Memo)),
	}
	for _, transfer := range draft.Transfers {
		if transfer.OpensAccount {
			open := associated.NewCreateIdempotentInstruction(paysFees, PublicKey(transfer.To), c.network.USDC)
			instructions = append(instructions, open.Build())
		}
		instructions = append(instructions, c.transferInstruction(draft.From, transfer.To, transfer.Amount))
	}
	return sol.NewTransaction(instructions, blockhash, sol.TransactionPayer(paysFees))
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
