package stock

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net/http/httptest"
	"os"
	"time"

	"github.com/wayfare-market/wayfare/custody/signerd"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/policy"
	"github.com/wayfare-market/wayfare/sandbox/chain"
	"github.com/wayfare-market/wayfare/x402/solana"
	"github.com/wayfare-market/wayfare/x402/wallet"
)

// A Shop is a Stock with a chain, and the market's API served in this process. No job runs unasked.
type Shop struct {
	Stock
	Market  *marketplace.Market
	URL     string
	cluster *chain.Chain
	rpc     *solana.Chain
}

// Start opens the shop under rules. Call Stop also if it fails.
func (s *Shop) Start(ctx context.Context, rules policy.Policy) (err error) {
	if err := s.Stock.Start(ctx); err != nil {
		return err
	}
	if s.cluster, err = chain.Start(ctx, chain.Config{Dir: s.folder.Path("chain"), Progress: os.Stderr}); err != nil {
		return err
	}
	s.Defer(s.cluster.Stop)
	rpc, err := solana.NewChain(s.cluster.URL, solana.Devnet)
	treasury, feePayer := solana.NewKey(), solana.NewKey()
	if err := errors.Join(err, s.cluster.Fund(ctx, treasury.Address(), 0),
		s.cluster.Airdrop(ctx, feePayer.Address(), solana.LamportsPerSOL)); err != nil {
		return err
	}
	s.rpc = rpc
	listener := httptest.NewUnstartedServer(nil)
	s.Defer(listener.Close)
	s.URL = "http://" + listener.Listener.Addr().String()
	logger := slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))
	signer, err := signerd.StartLocal(ctx, signerd.LocalConfig{
		Folder: signerd.Folder(s.folder.Path("signer")), Network: rpc, Key: treasury, Market: s.URL, Now: time.Now, Logger: logger,
	})
	if err != nil {
		return err
	}
	s.Defer(func() { _ = signer.Stop() }) // Its folder goes next.
	if s.Market, err = marketplace.New(ctx, marketplace.Config{
		DB: s.DB, PublicURL: s.URL, Chain: rpc, Facilitator: solana.NewFacilitator(rpc, feePayer),
		Signer: signer.Client, SignerIdentity: signer.Identity(), FeePayer: feePayer,
		QuoteKeys:  [][]byte{[]byte(rand.Text() + rand.Text())},
		GroundKeys: [][]byte{[]byte(rand.Text() + rand.Text())},
		Policy:     rules, Embedder: s.Model, Tick: time.Minute, SiteInterval: time.Millisecond, Now: time.Now,
		Logger: logger,
	}); err != nil {
		return err
	}
	if err := s.Market.Gas.Prices.Pin(ctx, rpc.ID(), 0); err != nil {
		return err
	}
	listener.Config.Handler = s.Market.API
	listener.Start()
	return nil
}

// Customer returns a new wallet with balance at the market.
func (s *Shop) Customer(ctx context.Context, balance usdc.Amount) (client api.Client, err error) {
	key := solana.NewKey()
	client.URL = s.URL
	if client.Wallet, err = wallet.Open(ctx, wallet.Config{
		Dir: s.folder.Path(key.Address().String()), Signer: wallet.Key(key), Network: wallet.Solana(s.rpc),
		Caps: wallet.Caps{PerCall: balance, Daily: 2 * balance},
	}); err != nil {
		return client, err
	}
	s.Defer(func() { _ = client.Wallet.Close() }) // Its folder goes next.
	if balance == 0 {
		return client, nil
	}
	if err = s.cluster.Fund(ctx, key.Address(), int64(balance)); err == nil {
		_, err = client.TopUp(ctx, balance)
	}
	if err != nil {
		return client, fmt.Errorf("top up: %w", err)
	}
	return client, nil
}
