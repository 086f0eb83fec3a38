package searchbench

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"time"

	sol "github.com/gagliardetto/solana-go"

	"github.com/wayfare-market/wayfare/internal/market"
	"github.com/wayfare-market/wayfare/internal/market/policy"
	"github.com/wayfare-market/wayfare/internal/sandbox/chain"
	"github.com/wayfare-market/wayfare/internal/scratch"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/loadtest/internal/stock"
	"github.com/wayfare-market/wayfare/marketplace"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/x402/solana"
	"github.com/wayfare-market/wayfare/x402/wallet"
)

const funds = 1000 * usdc.Dollar

// A world is a market whose search is served twice, with the gate and without.
type world struct {
	stock.Stock
	market          *market.Market
	prepaid, unpaid door
	stops           []func()
}

// A door is one way to search.
type door struct {
	client   *http.Client
	url, key string
}

func (w *world) stop() {
	for _, stop := range slices.Backward(w.stops) {
		stop()
	}
	w.Stop()
}

func (w *world) start(ctx context.Context) error {
	if err := w.Start(ctx); err != nil {
		return err
	}
	folder, err := scratch.New("loadtest")
	if err != nil {
		return err
	}
	w.stops = append(w.stops, folder.Remove)
	cluster, err := chain.Start(ctx, chain.Config{Dir: folder.Path("chain"), Progress: os.Stderr})
	if err != nil {
		return err
	}
	w.stops = append(w.stops, cluster.Stop)
	rpc, err := solana.NewChain(cluster.URL, solana.Devnet)
	treasury, feePayer, buyer := sol.NewWallet().PrivateKey, sol.NewWallet().PrivateKey, sol.NewWallet().PrivateKey
	if err := errors.Join(err, cluster.Fund(ctx, treasury.PublicKey(), 0), cluster.Fund(ctx, buyer.PublicKey(), int64(funds)),
		cluster.Airdrop(ctx, feePayer.PublicKey(), sol.LAMPORTS_PER_SOL)); err != nil {
		return err
	}
	gated := httptest.NewUnstartedServer(nil)
	w.stops = append(w.stops, gated.Close)
	if w.market, err = market.New(ctx, market.Config{
		DB: w.DB, PublicURL: "http://" + gated.Listener.Addr().String(), Chain: rpc, Facilitator: solana.NewFacilitator(rpc, feePayer),
		Treasury: treasury, FeePayer: feePayer, QuoteKeys: [][]byte{[]byte(rand.Text() + rand.Text())},
		Policy: policy.Default(), Embedder: w.Model, Tick: time.Minute, Now: time.Now, Logger: slog.Default(),
	}); err != nil {
		return err
	}
	gated.Config.Handler = marketplace.New(w.market)
	gated.Start()
	open := httptest.NewServer(marketplace.UnpaidSearch(w.market.Search))
	w.stops = append(w.stops, open.Close)

	key, err := prepay(ctx, gated.URL, wallet.Config{
		Dir: folder.Path("wallet"), Signer: wallet.Key(buyer), Network: wallet.Solana(rpc), Caps: wallet.Caps{PerCall: funds, Daily: funds},
	})
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: callers}}
	w.prepaid, w.unpaid = door{client, gated.URL, key}, door{client, open.URL, ""}
	return err
}

// prepay tops up a wallet's balance, and returns an API key that spends it.
func prepay(ctx context.Context, url string, config wallet.Config) (secret string, err error) {
	client := api.Client{URL: url}
	if client.Wallet, err = wallet.Open(ctx, config); err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, client.Wallet.Close()) }()
	if _, err := client.TopUp(ctx, funds); err != nil {
		return "", fmt.Errorf("top up: %w", err)
	}
	key, err := client.CreateKey(ctx, api.KeyRequest{Name: "loadtest", PerCallCap: usdc.Dollar, DailyCap: funds})
	return key.Secret, err
}

// load adds skills. Building the HNSW index afterwards is several times as quick as growing it.
func (w *world) load(ctx context.Context, model *copier, skills []*skill.Skill) error {
	if err := w.market.Search.EmbedMissing(ctx); err != nil {
		return err
	}
	var name, definition string
	if err := w.DB.QueryRow(ctx, `SELECT indexname, indexdef FROM pg_indexes WHERE indexdef LIKE '%USING hnsw%'`).Scan(&name, &definition); err != nil {
		return fmt.Errorf("find the HNSW index: %w", err)
	}
	if _, err := w.DB.Exec(ctx, `DROP INDEX `+name); err != nil {
		return err
	}
	if err := w.Load(ctx, model, skills); err != nil {
		return err
	}
	// Workers would need more shared memory than a container has.
	if _, err := w.DB.Exec(ctx, `SET LOCAL maintenance_work_mem = '512MB'; SET LOCAL max_parallel_maintenance_workers = 0;`+definition); err != nil {
		return err
	}
	_, err := w.DB.Exec(ctx, `CHECKPOINT`)
	return err
}

// search fails unless the model was used and something was found.
func (d door) search(ctx context.Context, asked api.SearchRequest) error {
	body, err := json.Marshal(asked)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, d.url+"/v1/search", bytes.NewReader(body))
	if err != nil {
		return err
	}
	if d.key != "" {
		request.Header.Set("Authorization", "Bearer "+d.key)
	}
	response, err := d.client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if body, err = io.ReadAll(response.Body); err != nil {
		return err
	}
	if response.StatusCode != http.StatusOK || bytes.Contains(body, []byte(`"lexical":true`)) || asked.Writes == nil && asked.Site == "" && !bytes.Contains(body, []byte(`"score"`)) {
		return fmt.Errorf("the search for %q answered %s: %.300s", asked.Query, response.Status, body)
	}
	return nil
}
