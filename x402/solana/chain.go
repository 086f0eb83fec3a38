package solana

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"

	bin "github.com/gagliardetto/binary"
	sol "github.com/gagliardetto/solana-go"
	"github.com/gagliardetto/solana-go/programs/token"
	"github.com/gagliardetto/solana-go/rpc"

	"github.com/wayfare-market/wayfare/ledger/usdc"
)

// A Commitment says how sure the cluster is of a block.
type Commitment = rpc.CommitmentType

// A confirmed block is enough to deliver on; only a finalized one to pay out on.
const (
	Confirmed = rpc.CommitmentConfirmed
	Finalized = rpc.CommitmentFinalized
)

// A Chain reads and writes one network through its JSON-RPC.
type Chain struct {
	network Network
	rpc     *rpc.Client
	// knownTip spares Witness a call.
	knownTip atomic.Pointer[Position]
}

// NewChain makes no request. The URL is required, so that nothing falls back to a public service.
func NewChain(rpcURL string, network Network) (*Chain, error) {
	u, err := url.Parse(rpcURL)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" || u.User != nil {
		return nil, errors.New("the Solana RPC URL must be an http or https URL without a user name")
	}
	return &Chain{network: network, rpc: newRPC(u.String())}, nil
}

// Network is the network that the chain was made for.
func (c *Chain) Network() Network { return c.network }

// CheckNetwork fails if the RPC serves another network than the chain was made for.
func (c *Chain) CheckNetwork(ctx context.Context) error {
	genesis, err := c.rpc.GetGenesisHash(ctx)
	if err != nil {
		return err
	}
	if !strings.HasPrefix("solana:"+genesis.String(), c.network.ID) {
		return fmt.Errorf("the Solana RPC does not serve %s: its genesis hash is %s", c.network.Name, genesis)
	}
	return nil
}

// A Position is a block. Slots order history; heights, which skip nothing, measure expiry.
type Position struct {
	Slot   int64
	Height int64
}

// Tip is the newest block with that commitment.
func (c *Chain) Tip(ctx context.Context, commitment Commitment) (Position, error) {
	info, err := c.rpc.GetEpochInfo(ctx, commitment)
	if err != nil {
		return Position{}, err
	}
	if info == nil {
		return Position{}, errors.New("getEpochInfo: the answer is empty")
	}
	return Position{Slot: signed(info.AbsoluteSlot), Height: signed(info.BlockHeight)}, nil
}

// FirstSlot is where the node's history begins.
func (c *Chain) FirstSlot(ctx context.Context) (int64, error) {
	slot, err := c.rpc.GetFirstAvailableBlock(ctx)
	return signed(slot), err
}

// A Holding is the state of somebody's USDC account.
type Holding struct {
	Exists bool
	// Blocked is set when the account is frozen, or was handed to another owner.
	Blocked bool
	Amount  usdc.Amount
	// Slot is the confirmed slot at which this was so.
	Slot int64
}

// maxAccountsPerCall is the limit of getMultipleAccounts.
const maxAccountsPerCall = 100

// Holdings returns the USDC account of each owner, in order.
func (c *Chain) Holdings(ctx context.Context, owners ...sol.PublicKey) ([]Holding, error) {
	holdings := make([]Holding, 0, len(owners))
	for chunk := range slices.Chunk(owners, maxAccountsPerCall) {
		addresses := make([]sol.PublicKey, len(chunk))
		for i, owner := range chunk {
			addresses[i] = c.network.TokenAccount(owner)
		}
		found, err := c.rpc.GetMultipleAccountsWithOpts(ctx, addresses, &rpc.GetMultipleAccountsOpts{Encoding: sol.EncodingBase64, Commitment: Confirmed})
		if err != nil {
			return nil, err
		}
		if len(found.Value) != len(chunk) {
			return nil, fmt.Errorf("getMultipleAccounts: %d answers for %d accounts", len(found.Value), len(chunk))
		}
		for i, raw := range found.Value {
			holding := Holding{Slot: signed(found.Context.Slot)}
			// Anybody can send SOL to the address, which makes an account but no token account.
			if raw != nil && raw.Owner == sol.TokenProgramID {
				var account token.Account
				if err := bin.NewBinDecoder(raw.Data.GetBinary()).Decode(&account); err != nil {
					return nil, fmt.Errorf("decode the token account of %s: %w", chunk[i], err)
				}
				holding.Exists, holding.Amount = true, usdc.Amount(signed(account.Amount))
				holding.Blocked = account.State == token.Frozen || account.Owner != chunk[i]
			}
			holdings = append(holdings, holding)
		}
	}
	return holdings, nil
}

// Holding returns the USDC account of owner.
func (c *Chain) Holding(ctx context.Context, owner sol.PublicKey) (Holding, error) {
	holdings, err := c.Holdings(ctx, owner)
	if err != nil {
		return Holding{}, err
	}
	return holdings[0], nil
}

// Lamports is the SOL that an address has for network fees.
func (c *Chain) Lamports(ctx context.Context, address sol.PublicKey) (int64, error) {
	balance, err := c.rpc.GetBalance(ctx, address, Confirmed)
	if err != nil {
		return 0, err
	}
	if balance == nil {
		return 0, errors.New("getBalance: the answer is empty")
	}
	return signed(balance.Value), nil
}

// Blockhash returns a recent blockhash, and the last height at which a transaction that names it can land.
// It is a finalized one, which every node knows. A node that does not know a blockhash drops the transaction.
func (c *Chain) Blockhash(ctx context.Context) (hash sol.Hash, lastValidHeight int64, err error) {
	latest, err := c.rpc.GetLatestBlockhash(ctx, Finalized)
	if err != nil {
		return hash, 0, err
	}
	if latest == nil || latest.Value == nil {
		return hash, 0, errors.New("getLatestBlockhash: the answer is empty")
	}
	return latest.Value.Blockhash, signed(latest.Value.LastValidBlockHeight), nil
}

// ErrUnknownBlockhash means that the node would not accept a blockhash now. That
// is no proof that a transaction cannot land: the node may lag.
var ErrUnknownBlockhash = errors.New("the blockhash is too old, or not known yet")

// staleTipSlots bounds how much Witness may overstate a height.
const staleTipSlots = 100

// Witness returns a slot at which hash was valid, and a height that is no less
// than that slot's, however far any node lags. Expiry can safely be counted from it.
func (c *Chain) Witness(ctx context.Context, hash sol.Hash) (Position, error) {
	valid, err := c.rpc.IsBlockhashValid(ctx, hash, Confirmed)
	if err != nil {
		return Position{}, err
	}
	if valid == nil || !valid.Value {
		return Position{}, ErrUnknownBlockhash
	}
	slot, known := signed(valid.Context.Slot), c.knownTip.Load()
	if known == nil || slot-known.Slot > staleTipSlots {
		tip, err := c.Tip(ctx, Confirmed)
		if err != nil {
			return Position{}, err
		}
		known = &tip
		c.knownTip.Store(known)
	}
	// Each slot since then made at most one block.
	return Position{Slot: slot, Height: known.Height + max(slot-known.Slot, 0)}, nil
}

// Send broadcasts a signed transaction. An error does not mean that it will not land.
func (c *Chain) Send(ctx context.Context, transaction []byte) error {
	_, err := c.rpc.SendRawTransactionWithOpts(ctx, transaction, rpc.TransactionOpts{SkipPreflight: true, PreflightCommitment: Confirmed})
	return err
}

// signed converts a slot, a height or an amount, none of which comes near 2^63.
func signed(n uint64) int64 { return int64(n) }
