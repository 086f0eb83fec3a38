package soak

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"path/filepath"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/loadtest/internal/rig"
	"github.com/wayfare-market/wayfare/loadtest/internal/stock"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/x402/solana"
	"github.com/wayfare-market/wayfare/x402/wallet"
)

const balance = 500 * usdc.Dollar

// mix gives each kind of call its share, in percent.
var mix = []struct {
	name    string
	percent int
	paid    bool
	call    func(*caller, context.Context) error
}{
	{"search by API key", 40, true, (*caller).searchByKey},
	{"search by signature", 15, true, (*caller).searchBySignature},
	{"install by signature", 10, true, (*caller).install},
	{"top-up by transfer", 5, true, (*caller).topUp},
	{"listing", 20, false, func(c *caller, ctx context.Context) error { return c.get(ctx, "/v1/skills/"+c.skill()) }},
	{"account", 5, false, func(c *caller, ctx context.Context) error { _, err := c.Account(ctx); return err }},
	{"console page", 5, false, func(c *caller, ctx context.Context) error { return c.get(ctx, "/skills/"+c.skill()) }},
}

// A caller sends one request after another, and keeps the times of each kind in mix.
type caller struct {
	api.Client
	http   *http.Client
	key    string
	writer stock.Writer
	routes int
	times  [][]time.Duration
	// refusals are by their text.
	refusals map[string]int
}

func newCallers(ctx context.Context, running *rig.Rig, dir string, s settings) ([]*caller, error) {
	rpc, err := solana.NewChain(running.Chain.URL, solana.Devnet)
	if err != nil {
		return nil, err
	}
	transport := &http.Transport{MaxIdleConnsPerHost: s.callers}
	callers := make([]*caller, s.callers)
	var group errgroup.Group
	group.SetLimit(16)
	for i := range callers {
		c := &caller{
			Client: api.Client{URL: running.URL}, http: &http.Client{Transport: transport}, routes: s.routes,
			writer: stock.Writer{Rand: rand.New(rand.NewPCG(2, uint64(i)))},
			times:  make([][]time.Duration, len(mix)), refusals: map[string]int{},
		}
		callers[i] = c
		group.Go(func() (err error) {
			key := solana.NewKey()
			if c.Wallet, err = wallet.Open(ctx, wallet.Config{
				Dir: filepath.Join(dir, "wallets", key.Address().String()), Signer: wallet.Key(key), Network: wallet.Solana(rpc),
				Caps: wallet.Caps{PerCall: balance, Daily: 4 * balance}, Transport: transport,
			}); err != nil {
				return err
			}
			if err := running.Chain.Fund(ctx, key.Address(), int64(2*balance)); err != nil {
				return err
			}
			_, noFunds := c.TopUp(ctx, balance)
			made, err := c.CreateKey(ctx, api.KeyRequest{Name: "soak", PerCallCap: usdc.Dollar, DailyCap: balance})
			c.key = made.Secret
			return errors.Join(noFunds, err)
		})
	}
	return callers, group.Wait()
}

func closeAll(callers []*caller) {
	for _, c := range callers {
		if c.Wallet != nil {
			_ = c.Wallet.Close()
		}
	}
}

func (c *caller) callUntil(ctx context.Context, end time.Time) error {
	for ctx.Err() == nil && time.Now().Before(end) {
		kind := 0
		for draw := c.writer.IntN(100); draw >= mix[kind].percent; kind++ {
			draw -= mix[kind].percent
		}
		began := time.Now()
		if err := mix[kind].call(c, ctx); err != nil {
			c.refusals[mix[kind].name+": "+err.Error()]++
		} else {
			c.times[kind] = append(c.times[kind], time.Since(began))
		}
	}
	return ctx.Err()
}

func (c *caller) skill() string { return stock.SkillID(c.writer.IntN(c.routes)) }

func (c *caller) searchByKey(ctx context.Context) error {
	body, err := json.Marshal(api.SearchRequest{Query: c.writer.Query()})
	if err != nil {
		return err
	}
	return c.send(ctx, http.MethodPost, "/v1/search", body, http.Header{"Authorization": {"Bearer " + c.key}})
}

func (c *caller) searchBySignature(ctx context.Context) error {
	_, _, err := c.Search(ctx, api.SearchRequest{Query: c.writer.Query()}, api.AnyPrice)
	return err
}

func (c *caller) install(ctx context.Context) error {
	_, _, err := c.Install(ctx, c.skill(), api.AnyPrice)
	return err
}

func (c *caller) topUp(ctx context.Context) error {
	_, err := c.TopUp(ctx, usdc.Cent)
	return err
}

func (c *caller) get(ctx context.Context, path string) error {
	return c.send(ctx, http.MethodGet, path, nil, http.Header{})
}

func (c *caller) send(ctx context.Context, method, path string, body []byte, header http.Header) error {
	request, err := http.NewRequestWithContext(ctx, method, c.URL+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header = header
	return download(c.http, request, io.Discard)
}

func download(client *http.Client, request *http.Request, to io.Writer) error {
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if _, err = io.Copy(to, response.Body); err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("the market answered %d", response.StatusCode)
	}
	return err
}
