package solana

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"

	sol "github.com/gagliardetto/solana-go"
	"github.com/gagliardetto/solana-go/rpc"
	"github.com/x402-foundation/x402/go/v2/mechanisms/svm"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// Transaction is the name by which a gate.Store declares its Settle method, so that a seller on Solana needs no
// other package for it.
type Transaction = chain.Transaction

// Transaction returns the transaction if it has that commitment, and otherwise ErrNotSeen.
func (c *Chain) Transaction(ctx context.Context, id chain.TxID, commitment chain.Commitment) (Transaction, error) {
	signature, err := sol.SignatureFromBase58(id.String())
	if err != nil {
		return Transaction{}, fmt.Errorf("read transaction %.100q: %w", id, err)
	}
	found, err := c.rpc.GetTransaction(ctx, signature, &rpc.GetTransactionOpts{
		Encoding: sol.EncodingBase64, Commitment: rpc.CommitmentType(commitment), MaxSupportedTransactionVersion: new(uint64(1)),
	})
	if errors.Is(err, rpc.ErrNotFound) {
		return Transaction{}, fmt.Errorf("%s: %w", signature, chain.ErrNotSeen)
	}
	if err != nil {
		return Transaction{}, err
	}
	landed, err := c.readTransaction(found)
	if err != nil {
		return Transaction{}, fmt.Errorf("read transaction %s: %w", signature, err)
	}
	landed.Signature = id
	return landed, nil
}

func (c *Chain) readTransaction(found *rpc.GetTransactionResult) (Transaction, error) {
	if found.Transaction == nil || found.Meta == nil {
		return Transaction{}, errors.New("the node did not say what it did")
	}
	decoded, err := found.Transaction.GetTransaction()
	if err != nil {
		return Transaction{}, err
	}
	meta := found.Meta
	landed := Transaction{
		Slot: signed(found.Slot), Failed: meta.Err != nil, FeeLamports: signed(meta.Fee), Cost: costOf(meta),
		Changes: map[chain.Address]usdc.Amount{}, Owners: map[chain.Address]chain.Address{},
	}
	if landed.MessageHash, err = svm.MessageHash(decoded); err != nil {
		return Transaction{}, err
	}
	for _, instruction := range decoded.Message.Instructions {
		if program, _ := decoded.Message.Program(instruction.ProgramIDIndex); program == sol.MemoProgramID {
			landed.Memo = string(instruction.Data)
		}
	}
	accounts := slices.Concat(decoded.Message.AccountKeys, meta.LoadedAddresses.Writable, meta.LoadedAddresses.ReadOnly)
	for sign, balances := range map[usdc.Amount][]rpc.TokenBalance{-1: meta.PreTokenBalances, 1: meta.PostTokenBalances} {
		for _, balance := range balances {
			if balance.Mint != c.network.USDC {
				continue
			}
			if int(balance.AccountIndex) >= len(accounts) || balance.UiTokenAmount == nil {
				return Transaction{}, errors.New("a token balance is malformed")
			}
			amount, err := strconv.ParseUint(balance.UiTokenAmount.Amount, 10, 64)
			if err != nil {
				return Transaction{}, err
			}
			account := chain.SolanaAddress(accounts[balance.AccountIndex])
			landed.Changes[account] += sign * usdc.Amount(signed(amount))
			if balance.Owner != nil {
				landed.Owners[account] = chain.SolanaAddress(*balance.Owner)
			}
		}
	}
	return landed, nil
}

// costOf is what the fee payer, which is a transaction's first account, lost by it. Lamports that the same transaction
// gave to the fee payer do not make it cheaper than its fee.
func costOf(meta *rpc.TransactionMeta) int64 {
	if len(meta.PreBalances) == 0 || len(meta.PostBalances) == 0 {
		return signed(meta.Fee)
	}
	return max(signed(meta.PreBalances[0])-signed(meta.PostBalances[0]), signed(meta.Fee))
}

// Absent reports whether the transaction is in none of the slots from first through last. It returns an error if the
// node does not have all those slots.
func (c *Chain) Absent(ctx context.Context, id chain.TxID, first, last int64) (bool, error) {
	signature, err := sol.SignatureFromBase58(id.String())
	if err != nil {
		return false, fmt.Errorf("look for %.100q: %w", id, err)
	}
	statuses, err := c.rpc.GetSignatureStatuses(ctx, true, signature)
	if err != nil {
		return false, err
	}
	if len(statuses.Value) != 1 || signed(statuses.Context.Slot) < last {
		return false, fmt.Errorf("look for %s: the node has not reached slot %d", signature, last)
	}
	if statuses.Value[0] != nil {
		return false, nil
	}
	if err := c.requireHistoryFrom(ctx, first); err != nil {
		return false, err
	}
	return true, nil
}

// historyPage is Solana's own limit for getSignaturesForAddress.
const historyPage = 1000

// History yields, newest first, every transaction that names account in the
// slots from first through last, which must be confirmed. It ends with an error
// if the node does not have all those slots.
func (c *Chain) History(ctx context.Context, account chain.Address, first, last int64) iter.Seq2[chain.Mention, error] {
	return func(yield func(chain.Mention, error) bool) {
		// Most searches end within the newest few transactions.
		wanted := 50
		options := &rpc.GetSignaturesForAddressOpts{
			Commitment: rpc.CommitmentConfirmed, MinContextSlot: new(uint64(max(last, 0))),
		}
		for {
			var page []*rpc.TransactionSignature
			err := c.mentionsPerPage.call(wanted, func(size int) (err error) {
				options.Limit = &size
				page, err = c.rpc.GetSignaturesForAddressWithOpts(ctx, PublicKey(account), options)
				return err
			})
			if err == nil && page == nil {
				err = errors.New("getSignaturesForAddress: the answer is null")
			}
			if err == nil && len(page) == 0 {
				if err = c.requireHistoryFrom(ctx, first); err == nil {
					return
				}
			}
			if err != nil {
				yield(chain.Mention{}, fmt.Errorf("read the history of %s: %w", account, err))
				return
			}
			for _, item := range page {
				mention := chain.Mention{
					Signature: chain.TxID(item.Signature.String()), Slot: signed(item.Slot), Failed: item.Err != nil,
				}
				if item.Memo != nil {
					mention.Memo = *item.Memo
				}
				if mention.Slot < first {
					return
				}
				if mention.Slot <= last && !yield(mention, nil) {
					return
				}
			}
			// The next call may reach another node behind the same URL. If that one has not reached the cursor yet, it
			// would answer with an empty page, so it is told to fail instead.
			cursor := page[len(page)-1]
			options.Before, wanted = cursor.Signature, historyPage
			options.MinContextSlot = new(max(*options.MinContextSlot, cursor.Slot))
		}
	}
}

func (c *Chain) requireHistoryFrom(ctx context.Context, slot int64) error {
	begins, err := c.FirstSlot(ctx)
	if err == nil && begins > slot {
		err = fmt.Errorf("the node's history begins at slot %d, after slot %d: use an RPC with full history", begins, slot)
	}
	return err
}
