package faults

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/wayfare-market/wayfare/internal/pause"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/loadtest/internal/rig"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/identity"
	"github.com/wayfare-market/wayfare/x402/chain"
	"github.com/wayfare-market/wayfare/x402/solana"
	"github.com/wayfare-market/wayfare/x402/wallet"
)

const (
	operationsPerWallet = 40
	startingFunds       = 100 * usdc.Dollar
	openingBalance      = 6 * usdc.Cent
	// With this few skills, buyers also pay for some that they own.
	skillCount       = 6
	stockDescription = "Find tools in a shop's stock"
)

// A trade is the buyers of a run, and what is on sale.
type trade struct {
	market  *rig.Rig
	network *network
	buyers  []*buyer
	skills  []string
}

type buyer struct {
	api.Client
	address chain.Address
	apiKey  string
	network *network
	// installing is held during an install. The wallet would mistake a concurrent install of the same skill for a
	// retry.
	installing sync.Mutex
}

func openTrade(ctx context.Context, market *rig.Rig, dir string, wallets int) (*trade, error) {
	t := &trade{
		market: market, network: &network{transport: http.Transport{MaxIdleConnsPerHost: 256}}, buyers: make([]*buyer, wallets),
	}
	var group errgroup.Group
	group.SetLimit(callers)
	group.Go(func() error { return t.stock(ctx, dir) })
	for i := range t.buyers {
		group.Go(func() (err error) {
			if t.buyers[i], err = t.newBuyer(ctx, dir); err != nil {
				return err
			}
			b := t.buyers[i]
			key, err := b.CreateKey(ctx, api.KeyRequest{Name: "faults", PerCallCap: usdc.Dollar, DailyCap: startingFunds})
			b.apiKey = key.Secret
			if err := errors.Join(err, market.Chain.Fund(ctx, b.address, int64(startingFunds))); err != nil {
				return err
			}
			_, err = b.TopUp(ctx, openingBalance)
			return err
		})
	}
	err := group.Wait()
	if err != nil {
		t.close()
		return nil, fmt.Errorf("set up buyers and skills: %w", err)
	}
	return t, nil
}

func (t *trade) newBuyer(ctx context.Context, dir string) (*buyer, error) {
	rpc, err := solana.NewChain(t.market.Chain.URL, solana.Devnet)
	if err != nil {
		return nil, err
	}
	key := solana.NewKey()
	w, err := wallet.Open(ctx, wallet.Config{
		Dir: filepath.Join(dir, "wallets", key.Address().String()), Signer: wallet.Key(key), Network: wallet.Solana(rpc),
		Caps: wallet.Caps{PerCall: usdc.Dollar, Daily: startingFunds}, Transport: t.network,
	})
	if err != nil {
		return nil, err
	}
	return &buyer{Client: api.Client{URL: t.market.URL, Wallet: w}, address: key.Address(), network: t.network}, nil
}

func (t *trade) close() {
	for _, b := range t.buyers {
		if b != nil {
			_ = b.Wallet.Close()
		}
	}
	t.network.transport.CloseIdleConnections()
}

// stock publishes skills for a small site, and waits until the market has listed them.
func (t *trade) stock(ctx context.Context, dir string) error {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, `[{"name": "rope"}, {"name": "lamp"}]`)
	}))
	defer site.Close()
	publisher, err := t.newBuyer(ctx, dir)
	if err != nil {
		return err
	}
	defer publisher.Wallet.Close()
	submissions := make([]api.Submission, skillCount)
	for i := range submissions {
		source, err := stockSkill(site, i)
		if err != nil {
			return err
		}
		if submissions[i], err = publisher.Publish(ctx, api.PublishRequest{YAML: string(source)}); err != nil {
			return err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, quietTimeout)
	defer cancel()
	for _, s := range submissions {
		for s.State == api.SubmissionPending {
			if err := pause.For(ctx, poll); err != nil {
				return fmt.Errorf("wait for a review: %w", err)
			}
			if s, err = publisher.Submission(ctx, s.ID); err != nil {
				return err
			}
		}
		if s.State != api.SubmissionListed {
			return fmt.Errorf("the market rejected a skill: %s", s.Reason)
		}
		t.skills = append(t.skills, s.Skill)
	}
	return nil
}

func stockSkill(site *httptest.Server, shelf int) ([]byte, error) {
	s, err := skill.Parse(fmt.Appendf(nil, `
format: wayfare/v1
id: shop
name: find-stock-%[1]c
description: %[2]q
site: %[3]q
steps: [{method: GET, origin: %[4]q, path: /shelf-%[1]c}]
outcome: {as: data, from: {in: json, rows: /*}, fields: [{path: /*/name, type: string}]}
`, 'a'+shelf, stockDescription, site.Listener.Addr().String(), site.URL))
	if err != nil {
		return nil, err
	}
	s.ID = identity.Derive(s)
	return s.Marshal()
}
