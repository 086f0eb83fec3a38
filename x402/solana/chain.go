package solana

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"sync/atomic"

	bin "github.com/gagliardetto/binary"
	sol "github.com/gagliardetto/solana-go"
	"github.com/gagliardetto/solana-go/programs/token"
	"github.com/gagliardetto/solana-go/rpc"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// A Chain reads and writes one network through its JSON-RPC.
type Chain struct {
	network Network
	rpc     *rpc.Client
	// knownTip is a recent confirmed block, which saves Witness a call.
	knownTip atomic.Pointer[chain.Position]
	// A provider may allow fewer accounts in a call, or a shorter page of history, than Solana does.
	accountsPerCall, mentionsPerPage sizeLimit
}

// NewChain makes no request. The URL is required, so that nothing falls back to a public service.
func NewChain(rpcURL string, network Network) (*Chain, error) {
	u, err := url.Parse(rpcURL)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" || u.User != nil {
		return nil, errors.New("the Solana RPC URL must be an http or https URL without a user name")
	}
	return &Chain{network: network, rpc: newRPC(u.String())}, nil
}

// Dial returns the chain at rpcURL, after checking that it serves the network with that name or CAIP-2 identifier.
func Dial(ctx context.Context, rpcURL, networkName string) (*Chain, error) {
	network, err := NetworkNamed(networkName)
	if err != nil {
		return nil, err
	}
	c, err := NewChain(rpcURL, network)
	if err != nil {
		return nil, err
	}
	return c, c.CheckNetwork(ctx)
}

// Network is the network that c was made for.
func (c *Chain) Network() Network { return c.network }

// ID is the network's CAIP-2 identifier.
func (c *Chain) ID() string { return c.network.ID }

// TokenAccount is the address of the account that holds wallet's USDC.
func (c *Chain) TokenAccount(wallet chain.Address) chain.Address {
	return c.network.TokenAccount(wallet)
}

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

// Tip is the newest block with that commitment.
func (c *Chain) Tip(ctx context.Context, commitment chain.Commitment) (chain.Position, error) {
	info, err := c.rpc.GetEpochInfo(ctx, rpc.CommitmentType(commitment))
	if err != nil {
		return chain.Position{}, err
	}
	if info == nil {
		return chain.Position{}, errors.New("getEpochInfo: the answer is empty")
	}
	return chain.Position{Slot: signed(info.AbsoluteSlot), Height: signed(info.BlockHeight)}, nil
}

// FirstSlot is where the node's history begins.
func (c *Chain) FirstSlot(ctx context.Context) (int64, error) {
	slot, err := c.rpc.GetFirstAvailableBlock(ctx)
	return signed(slot), err
}

// maxAccountsPerCall is Solana's own limit for getMultipleAccounts.
const maxAccountsPerCall = 100

// Holdings returns the USDC account of each owner, in order. It makes as many calls as the provider's limit requires.
func (c *Chain) Holdings(ctx context.Context, owners ...chain.Address) ([]chain.Holding, error) {
	holdings := make([]chain.Holding, 0, len(owners))
	for len(holdings) < len(owners) {
		left := owners[len(holdings):]
		if err := c.accountsPerCall.call(min(len(left), maxAccountsPerCall), func(size int) error {
			read, err := c.readHoldings(ctx, left[:size])
			holdings = append(holdings, read...)
			return err
		}); err != nil {
			return nil, err
		}
	}
	return holdings, nil
}

// readHoldings makes one call. It returns a holding for every owner, or none.
func (c *Chain) readHoldings(ctx context.Context, owners []chain.Address) ([]chain.Holding, error) {
	addresses := make([]sol.PublicKey, len(owners))
	for i, owner := range owners {
		addresses[i] = c.network.tokenAccount(owner)
	}
	found, err := c.rpc.GetMultipleAccountsWithOpts(ctx, addresses, &rpc.GetMultipleAccountsOpts{
		Encoding: sol.EncodingBase64, Commitment: rpc.CommitmentConfirmed,
	})
	if err != nil {
		return nil, err
	}
	if len(found.Value) != len(owners) {
		// A provider may cut a call short in place of refusing it.
		message := fmt.Sprintf("getMultipleAccounts: %d answers for %d accounts", len(found.Value), len(owners))
		return nil, &rpcError{message: message, kind: refusal}
	}
	holdings := make([]chain.Holding, len(owners))
	for i, raw := range found.Value {
		holding := chain.Holding{Slot: signed(found.Context.Slot)}
		// Anybody can send SOL to the address. That creates an account there, but not a token account.
		if raw != nil && raw.Owner == sol.TokenProgramID {
			var account token.Account
			if err := bin.NewBinDecoder(raw.Data.GetBinary()).Decode(&account); err != nil {
				return nil, fmt.Errorf("decode the token account of %s: %w", owners[i], err)
			}
			holding.Exists, holding.Amount = true, usdc.Amount(signed(account.Amount))
			holding.Blocked = account.State == token.Frozen || account.Owner != PublicKey(owners[i])
		}
		holdings[i] = holding
	}
	return holdings, nil
}

// Holding returns the USDC account of owner.
func (c *Chain) Holding(ctx context.Context, owner chain.Address) (chain.Holding, error) {
	holdings, err := c.Holdings(ctx, owner)
	if err != nil {
		return chain.Holding{}, err
	}
	return holdings[0], nil
}

// LamportsPerSOL converts SOL to lamports, the unit of network fees.
const LamportsPerSOL = 1_000_000_000

// Lamports is the SOL that an address has for network fees.
func (c *Chain) Lamports(ctx context.Context, address chain.Address) (int64, error) {
	balance, err := c.rpc.GetBalance(ctx, PublicKey(address), rpc.CommitmentConfirmed)
	if err != nil {
		return 0, err
	}
	if balance == nil {
		return 0, errors.New("getBalance: the answer is empty")
	}
	return signed(balance.Value), nil
}

// Blockhash returns a recent blockhash, and the last height at which a transaction that names it can land. The
// blockhash is a finalized one, which every node knows: a node drops a transaction whose blockhash it does not know.
func (c *Chain) Blockhash(ctx context.Context) (hash sol.Hash, lastValidHeight int64, err error) {
	latest, err := c.rpc.GetLatestBlockhash(ctx, rpc.CommitmentFinalized)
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

// Witness returns a block at which hash was valid, so that the expiry of a transaction can be counted from it. The node
// reports only the slot. The height is an estimate that is never too low, however far any node lags, so a transaction
// is never given up too early.
func (c *Chain) Witness(ctx context.Context, hash sol.Hash) (chain.Position, error) {
	valid, err := c.rpc.IsBlockhashValid(ctx, hash, rpc.CommitmentConfirmed)
	if err != nil {
		return chain.Position{}, err
	}
	if valid == nil || !valid.Value {
		return chain.Position{}, ErrUnknownBlockhash
	}
	slot, known := signed(valid.Context.Slot), c.knownTip.Load()
	if known == nil || slot-known.Slot > staleTipSlots {
		tip, err := c.Tip(ctx, chain.Confirmed)
		if err != nil {
			return chain.Position{}, err
		}
		known = &tip
		c.knownTip.Store(known)
	}
	// Each slot since the known tip has added at most one block.
	return chain.Position{Slot: slot, Height: known.Height + max(slot-known.Slot, 0)}, nil
}

// Send broadcasts a signed transaction. An error does not mean that it will not land.
func (c *Chain) Send(ctx context.Context, transaction []byte) error {
	_, err := c.rpc.SendRawTransactionWithOpts(ctx, transaction, rpc.TransactionOpts{
		SkipPreflight: true, PreflightCommitment: rpc.CommitmentConfirmed,
	})
	return err
}

// signed converts a slot, a height or an amount, none of which comes near 2^63.
func signed(n uint64) int64 { return int64(n) }
