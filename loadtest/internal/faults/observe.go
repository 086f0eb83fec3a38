package faults

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	sol "github.com/gagliardetto/solana-go"
	"github.com/gagliardetto/solana-go/programs/token"
	"github.com/gagliardetto/solana-go/rpc"
	"github.com/gagliardetto/solana-go/rpc/jsonrpc"

	"github.com/wayfare-market/wayfare/internal/pause"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/sandbox/chain"
	"github.com/wayfare-market/wayfare/x402/solana"
)

const (
	// payoutTimeout allows for the three minutes that the market waits after a payout's fifth expiry.
	payoutTimeout = 200 * time.Second
	auditAfter    = 30 * time.Second
)

// evidence is all that the model is told.
type evidence struct {
	operations []*operation
	wallets    map[*buyer]*finalState
}

// A finalState is what one wallet has at the end of a run.
type finalState struct {
	// paid and received are its transfers to and from the treasury.
	paid     []transfer
	received []transfer
	onChain  usdc.Amount
	// balance is what the market says that it can spend.
	balance usdc.Amount
	// owns holds the skills whose source the market gives it.
	owns map[string]bool
}

type transfer struct {
	from, to sol.PublicKey
	amount   usdc.Amount
	memo     string
}

// observe waits for the payouts, lets whatever can still land do so, and gathers the evidence.
func (t *trade) observe(ctx context.Context, operations []*operation) (evidence, error) {
	e := evidence{operations: operations, wallets: map[*buyer]*finalState{}}
	if err := t.awaitPayouts(ctx); err != nil {
		return e, err
	}
	if err := t.market.Chain.Advance(ctx, chain.BlockhashLifetimeBlocks+chain.FinalityBlocks+1); err != nil {
		return e, err
	}
	node := jsonrpc.NewClient(t.market.Chain.URL)
	defer node.Close()
	treasury := chain.TokenAccount(solana.PublicKey(t.market.Treasury))
	transfers, err := readTransfers(ctx, node, treasury)
	if err != nil {
		return e, fmt.Errorf("read the chain: %w", err)
	}
	for _, b := range t.buyers {
		s, err := t.finalStateOf(ctx, node, b)
		if err != nil {
			return e, fmt.Errorf("look at wallet %s: %w", b.address, err)
		}
		account := chain.TokenAccount(solana.PublicKey(b.address))
		for _, moved := range transfers {
			if moved.from == account && moved.to == treasury {
				s.paid = append(s.paid, moved)
			} else if moved.from == treasury && moved.to == account {
				s.received = append(s.received, moved)
			}
		}
		e.wallets[b] = s
	}
	return e, nil
}

// awaitPayouts waits until the payouts have arrived. A timeout is no error, since the model reports each missing
// payout. It stops early if the book is off, because the market then stops paying.
func (t *trade) awaitPayouts(ctx context.Context) error {
	deadline, nextAudit := time.Now().Add(payoutTimeout), time.Now().Add(auditAfter)
	unpaid := func(p api.Payout) bool { return p.State == api.PayoutDue || p.State == api.PayoutSending }
	for _, b := range t.buyers {
		for time.Now().Before(deadline) {
			if account, err := b.Account(ctx); err == nil && !slices.ContainsFunc(account.Payouts, unpaid) {
				break
			}
			if time.Now().After(nextAudit) {
				if findings, err := t.market.Audit(ctx); err != nil || len(findings) > 0 {
					return err
				}
				nextAudit = time.Now().Add(auditAfter)
			}
			if err := pause.For(ctx, poll); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *trade) finalStateOf(ctx context.Context, node jsonrpc.RPCClient, b *buyer) (*finalState, error) {
	account, err := b.Account(ctx)
	if err != nil {
		return nil, err
	}
	var holding struct {
		Value struct {
			Amount int64 `json:"amount,string"`
		}
	}
	if err := node.CallForInto(ctx, &holding, "getTokenAccountBalance",
		[]any{chain.TokenAccount(solana.PublicKey(b.address))}); err != nil {
		return nil, err
	}
	s := &finalState{
		onChain: usdc.Amount(holding.Value.Amount), balance: account.Balance + account.EarningsDue, owns: map[string]bool{},
	}
	for _, id := range t.skills {
		_, err := b.Source(ctx, id)
		if problem, refused := errors.AsType[*api.Problem](err); err != nil &&
			(!refused || problem.Status >= http.StatusInternalServerError) {
			return nil, err
		}
		s.owns[id] = err == nil
	}
	return s, nil
}

// readTransfers returns the transfers in every finalized, successful transaction that mentions account.
func readTransfers(ctx context.Context, node jsonrpc.RPCClient, account sol.PublicKey) (all []transfer, _ error) {
	var page struct {
		Before string `json:"before,omitempty"`
	}
	for {
		var mentions []rpc.TransactionSignature
		if err := node.CallForInto(ctx, &mentions, "getSignaturesForAddress", []any{account, page}); err != nil ||
			len(mentions) == 0 {
			return all, err
		}
		for _, mention := range mentions {
			page.Before = mention.Signature.String()
			if mention.Err != nil {
				continue
			}
			var landed struct{ Transaction struct{ Message message } }
			if err := node.CallForInto(ctx, &landed, "getTransaction",
				[]any{mention.Signature, map[string]int{"maxSupportedTransactionVersion": 1}}); err != nil {
				return nil, err
			}
			all = append(all, landed.Transaction.Message.transfers()...)
		}
	}
}

type message struct {
	AccountKeys  []sol.PublicKey
	Instructions []struct {
		ProgramIDIndex int
		Accounts       []int
		Data           sol.Base58
	}
}

func (m message) transfers() (all []transfer) {
	var memo string
	for _, instruction := range m.Instructions {
		switch program := m.AccountKeys[instruction.ProgramIDIndex]; {
		case program == sol.MemoProgramID:
			memo = string(instruction.Data)
		case program == sol.TokenProgramID && instruction.Data[0] == token.Instruction_TransferChecked:
			all = append(all, transfer{
				from: m.AccountKeys[instruction.Accounts[0]], to: m.AccountKeys[instruction.Accounts[2]],
				amount: usdc.Amount(binary.LittleEndian.Uint64(instruction.Data[1:])),
			})
		}
	}
	for i := range all {
		all[i].memo = memo
	}
	return all
}
