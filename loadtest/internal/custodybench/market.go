package custodybench

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/wayfare-market/wayfare/custody/client"
	"github.com/wayfare-market/wayfare/custody/orders"
	"github.com/wayfare-market/wayfare/internal/pause"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/loadtest/internal/rig"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/x402/chain"
	"github.com/wayfare-market/wayfare/x402/solana"
	"github.com/wayfare-market/wayfare/x402/wallet"
)

const (
	slotTime = 100 * time.Millisecond
	// patience is how long the market gets for any one step, such as paying what is due.
	patience = time.Minute
)

// A market is a rig, with the means to look into it.
type market struct {
	*rig.Rig
	dir    string
	db     *pgxpool.Pool
	node   *solana.Chain
	signer *client.Client
	users  []*user
}

func (b *bench) startMarket(ctx context.Context, name string, config rig.Config) (_ *market, err error) {
	m := &market{dir: filepath.Join(b.dir, name)}
	if err := os.Mkdir(m.dir, 0o700); err != nil {
		return nil, err
	}
	config.Dir, config.Program, config.SlotTime = m.dir, b.program, slotTime
	if m.Rig, err = rig.Start(ctx, config); err != nil {
		return nil, err
	}
	if err := m.connect(ctx); err != nil {
		m.stop()
		return nil, err
	}
	return m, nil
}

// connect uses what a worker has: the database's URL, the RPC and the signer's token.
func (m *market) connect(ctx context.Context) (err error) {
	if m.db, err = pgxpool.New(ctx, m.DatabaseURL); err != nil {
		return err
	}
	if m.node, err = solana.NewChain(m.Chain.URL, solana.Devnet); err != nil {
		return err
	}
	token, err := os.ReadFile(m.Signer.TokenFile)
	if err != nil {
		return err
	}
	m.signer, err = client.New(client.Config{URL: m.Signer.URL, Token: string(token)})
	return err
}

func (m *market) stop() {
	for _, u := range m.users {
		_ = u.Wallet.Close() // Its journal is thrown away.
	}
	if m.db != nil {
		m.db.Close()
	}
	m.Stop()
}

// A user is a wallet, with its client of the market.
type user struct {
	api.Client
	key     solana.Key
	address chain.Address
}

// newUser opens a USDC account with funds in it. transport may be nil.
func (m *market) newUser(ctx context.Context, funds usdc.Amount, transport http.RoundTripper) (*user, error) {
	key := solana.NewKey()
	if err := m.Chain.Fund(ctx, key.Address(), int64(funds)); err != nil {
		return nil, err
	}
	w, err := wallet.Open(ctx, wallet.Config{
		Dir: filepath.Join(m.dir, "wallets", key.Address().String()), Signer: wallet.Key(key), Network: wallet.Solana(m.node),
		Caps: wallet.Caps{PerCall: 1000 * usdc.Dollar, Daily: 100_000 * usdc.Dollar}, Transport: transport, Patience: patience,
	})
	if err != nil {
		return nil, err
	}
	u := &user{api.Client{URL: m.URL, Wallet: w}, key, key.Address()}
	m.users = append(m.users, u)
	return u, nil
}

func (u *user) search(ctx context.Context) error {
	_, _, err := u.Search(ctx, api.SearchRequest{Query: "tide tables"}, api.AnyPrice)
	return err
}

// holds is the USDC that the wallets have together on the chain.
func (m *market) holds(ctx context.Context, wallets ...chain.Address) (total usdc.Amount, _ error) {
	holdings, err := m.node.Holdings(ctx, wallets...)
	for _, holding := range holdings {
		total += holding.Amount
	}
	return total, err
}

// order has each key approve action at the signer.
func (m *market) order(ctx context.Context, action orders.Action, approvers ...solana.Key) error {
	order, err := orders.New(m.URL, m.Signer.Identity.String(), action, "The scenario asks for it.", time.Now(), time.Hour)
	if err != nil {
		return err
	}
	for _, key := range approvers {
		vote, err := order.Sign(ctx, key, orders.Approve)
		if err != nil {
			return err
		}
		if _, err = m.signer.Vote(ctx, order, vote); err != nil {
			return err
		}
	}
	return nil
}

var errNever = errors.New("it did not happen in time")

// await polls until done. It returns errNever if that takes longer than patience.
func await(ctx context.Context, what string, done func() (bool, error)) error {
	polls := pause.Polls(50*time.Millisecond, 500*time.Millisecond)
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); {
		switch yes, err := done(); {
		case err != nil:
			return fmt.Errorf("wait until %s: %w", what, err)
		case yes:
			return nil
		}
		if err := polls.Wait(ctx); err != nil {
			return err
		}
	}
	return fmt.Errorf("wait until %s: %w", what, errNever)
}

// awaitSQL polls until an SQL condition holds.
func (m *market) awaitSQL(ctx context.Context, what, condition string) error {
	return await(ctx, what, func() (holds bool, err error) {
		err = m.db.QueryRow(ctx, "SELECT "+condition).Scan(&holds)
		return holds, err
	})
}
