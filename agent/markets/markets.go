// Package markets is the agent's way to its markets, and keeps the terms that site owners have set there.
//
// A run never depends on a market: one that does not answer costs one short timeout, and is then left alone for
// a while. A market is never told of a private origin.
package markets

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/replay/advice"
	"github.com/wayfare-market/wayfare/x402/wallet"
)

// A Dialer returns a client that calls a market as the agent's wallet.
type Dialer interface {
	Client(ctx context.Context, url string) (api.Client, error)
}

// A Gateway reaches markets, and remembers which are down.
type Gateway struct {
	home         *home.Home
	dialer       Dialer
	decodedTerms home.DecodedFiles[Terms]

	// URL is the user's own market, and is empty if there is none. That market is searched, and its site terms bind
	// the skills that were learned here. A bought skill follows its seller's. Set it before any run.
	URL string
	// Timeout is how long a market has to answer a free question.
	Timeout time.Duration
}

// New returns a Gateway. It reads and writes nothing.
func New(h *home.Home, dialer Dialer) *Gateway {
	return &Gateway{home: h, dialer: dialer, Timeout: 2 * time.Second}
}

// Live is a client of a market that has just answered.
type Live struct {
	api.Client
	// Prices are the fees that it has just quoted.
	Prices api.Fees
}

var errMarketDown = errors.New("the market did not answer, and is left alone for 15 minutes")

// At calls use with a client of the market at url. It first asks for the market's fees, which is free, so that a market
// that is down costs one short timeout.
func (g *Gateway) At(ctx context.Context, url string, use func(Live) error) error {
	if g.IsDown(url) {
		return errMarketDown
	}
	client, err := g.dialer.Client(ctx, url)
	if err != nil {
		return err
	}
	defer func() { _ = client.Wallet.Close() }() // Its journal is written as it goes.
	asking, cancel := context.WithTimeout(ctx, g.Timeout)
	defer cancel()
	fees, err := client.Fees(asking)
	if api.IsRefusal(err) {
		return err
	}
	if err != nil {
		g.NoteDown(ctx, url)
		return errMarketDown
	}
	return use(Live{client, fees})
}

// AtDefault calls use with a client of the user's own market.
func (g *Gateway) AtDefault(ctx context.Context, use func(api.Client) error) error {
	if g.URL == "" {
		return fmt.Errorf("%w: no market is set", home.ErrInvalid)
	}
	return g.At(ctx, g.URL, func(v Live) error { return use(v.Client) })
}

// Advice returns the next step for an error at a market.
func Advice(err error) advice.Text {
	if errors.Is(err, wallet.ErrOverCap) {
		return advice.Of(advice.ChangeCaps)
	}
	return advice.Of(advice.CheckMarket)
}

func (g *Gateway) downPath(market string) string {
	return g.home.Path("terms", home.FileName(strings.TrimRight(market, "/"))+".down")
}

// NoteDown records that a market did not answer, or that DNS did not answer for an origin. It does nothing if ctx is
// done, since the caller then gave up first.
func (g *Gateway) NoteDown(ctx context.Context, market string) {
	if ctx.Err() == nil {
		_ = home.WritePrivate(g.downPath(market), []byte(g.home.Now().Format(time.RFC3339Nano)))
	}
}

// NoteUp records that a market has answered.
func (g *Gateway) NoteUp(market string) { _ = os.Remove(g.downPath(market)) }

// IsDown reports whether a market, or DNS about an origin, has failed to answer within the last DownFor.
func (g *Gateway) IsDown(market string) bool {
	text, _ := os.ReadFile(g.downPath(market))
	since, err := time.Parse(time.RFC3339Nano, string(text))
	return err == nil && g.home.Within(since, DownFor)
}
