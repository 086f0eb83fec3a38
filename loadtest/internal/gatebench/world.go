package gatebench

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	x402 "github.com/x402-foundation/x402/go/v2"
	x402http "github.com/x402-foundation/x402/go/v2/http"
	"github.com/x402-foundation/x402/go/v2/http/nethttp"
	exact "github.com/x402-foundation/x402/go/v2/mechanisms/svm/exact/server"

	"github.com/wayfare-market/wayfare/custody"
	"github.com/wayfare-market/wayfare/custody/signerd"
	"github.com/wayfare-market/wayfare/internal/scratch"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/audit"
	"github.com/wayfare-market/wayfare/marketplace/policy"
	"github.com/wayfare-market/wayfare/marketplace/sales"
	"github.com/wayfare-market/wayfare/migrations"
	"github.com/wayfare-market/wayfare/sandbox/chain"
	"github.com/wayfare-market/wayfare/sandbox/postgres"
	"github.com/wayfare-market/wayfare/x402/gate"
	"github.com/wayfare-market/wayfare/x402/solana"
	"github.com/wayfare-market/wayfare/x402/wallet"
	"github.com/wayfare-market/wayfare/x402/wire"
)

const price usdc.Amount = 1000

// A world is the two sellers, their buyers and what they run on.
type world struct {
	db                *pgxpool.Pool
	cluster           *chain.Chain
	chain             *solana.Chain
	stockURL, gateURL string
	buyers            []wallet.Signer
	client            http.Client
	stops             []func()
}

func (w *world) stop() {
	for _, stop := range slices.Backward(w.stops) {
		stop()
	}
}

func (w *world) start(ctx context.Context, buyers int) error {
	folder, err := scratch.New("loadtest")
	if err != nil {
		return err
	}
	w.stops = append(w.stops, folder.Remove)
	server, err := postgres.Start(ctx, postgres.Config{Dir: folder.Path("postgres"), Progress: os.Stderr, Durable: true})
	if err != nil {
		return err
	}
	w.stops = append(w.stops, server.Stop)
	if w.db, err = marketplace.Connect(ctx, server.URL); err != nil {
		return err
	}
	w.stops = append(w.stops, w.db.Close)
	if w.cluster, err = chain.Start(ctx, chain.Config{Dir: folder.Path("chain"), Progress: os.Stderr}); err != nil {
		return err
	}
	w.stops = append(w.stops, w.cluster.Stop)
	if w.chain, err = solana.NewChain(w.cluster.URL, solana.Devnet); err != nil {
		return err
	}
	for range buyers {
		key := solana.NewKey()
		if err := w.cluster.Fund(ctx, key.Address(), int64(100*usdc.Dollar)); err != nil {
			return err
		}
		w.buyers = append(w.buyers, wallet.Key(key))
	}
	w.client.Transport = &http.Transport{MaxIdleConnsPerHost: buyers}
	return w.startSellers(ctx)
}

func (w *world) startSellers(ctx context.Context) error {
	treasury, stockPayee, feePayer := solana.NewKey(), solana.NewKey().Address(), solana.NewKey()
	if err := errors.Join(migrations.Up(ctx, w.db), w.cluster.Fund(ctx, treasury.Address(), 0), w.cluster.Fund(ctx, stockPayee, 0),
		w.cluster.Airdrop(ctx, feePayer.Address(), 100*solana.LamportsPerSOL)); err != nil {
		return err
	}
	mux := http.NewServeMux()
	server := httptest.NewServer(mux)
	w.stops = append(w.stops, server.Close)
	w.stockURL, w.gateURL = server.URL+"/stock", server.URL+"/gate"
	goods := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "goods") })

	network := x402.Network(solana.Devnet.ID)
	mux.Handle("/stock", nethttp.X402Payment(nethttp.Config{
		Routes: x402http.RoutesConfig{
			"*": {
				Accepts: x402http.PaymentOptions{
					{Scheme: "exact", Network: network, PayTo: stockPayee.String(), Price: price.String()},
				},
			},
		},
		Facilitator: solana.NewFacilitator(w.chain, feePayer),
		Schemes:     []nethttp.SchemeConfig{{Network: network, Server: exact.NewExactSvmScheme()}},
	})(goods))

	dir, err := os.MkdirTemp("", "signer")
	if err != nil {
		return err
	}
	w.stops = append(w.stops, func() { _ = os.RemoveAll(dir) })
	signer, err := signerd.StartLocal(ctx, signerd.LocalConfig{
		Folder: signerd.Folder(dir), Network: w.chain, Key: treasury, Market: server.URL, Now: time.Now, Logger: slog.Default(),
	})
	if err != nil {
		return err
	}
	w.stops = append(w.stops, func() { _ = signer.Stop() }) // Its folder goes next.
	m, err := marketplace.New(ctx, marketplace.Config{
		DB: w.db, PublicURL: server.URL, Chain: w.chain, Facilitator: solana.NewFacilitator(w.chain, feePayer),
		Signer: signer.Client, SignerIdentity: signer.Identity(), FeePayer: feePayer,
		QuoteKeys: [][]byte{[]byte(rand.Text() + rand.Text())}, Policy: policy.Default(),
		Tick: time.Minute, Now: time.Now, Logger: slog.Default(),
	})
	if err != nil {
		return err
	}
	if err := m.Gas.Prices.Pin(ctx, w.chain.ID(), 0); err != nil {
		return err
	}
	mux.Handle("/gate", m.API.Selling(
		func(context.Context) (gate.Price, error) { return gate.Price{Amount: price}, nil },
		func(context.Context, gate.Purchase) ([]byte, sales.Sale, error) {
			return []byte("goods"), sales.Sale{Kind: "search", Shares: []sales.Share{{To: accounts.SearchRevenue, Amount: price}}}, nil
		}))
	return nil
}

// buy pays without a wallet's journal, whose disk writes would hide the difference between the sellers.
func (w *world) buy(ctx context.Context, buyer wallet.Signer, url string) error {
	asked, err := w.get(ctx, url, "", http.StatusPaymentRequired)
	if err != nil {
		return err
	}
	var required x402.PaymentRequired
	if err := wire.Decode(asked.Get(wire.TermsHeader), &required); err != nil {
		return err
	}
	payload, err := wallet.Solana(w.chain).Transfer(ctx, buyer, required.Accepts[0])
	if err != nil {
		return err
	}
	payload.X402Version, payload.Accepted, payload.Resource = wire.Version, required.Accepts[0], required.Resource
	payment, err := wire.Encode(payload)
	if err == nil {
		_, err = w.get(ctx, url, payment, http.StatusOK)
	}
	return err
}

func (w *world) get(ctx context.Context, url, payment string, want int) (http.Header, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	if payment != "" {
		request.Header.Set(wire.PaymentHeader, payment)
	}
	response, err := w.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != want {
		err = fmt.Errorf("%s answered %s: %s", url, response.Status, body)
	}
	return response.Header, err
}

func (w *world) audit(ctx context.Context) error {
	report, err := audit.Run(ctx, w.db, w.chain, custody.Identity{}, nil)
	if err == nil && !report.OK {
		err = fmt.Errorf("the audit found: %q", report.Findings)
	}
	return err
}
