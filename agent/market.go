package agent

import (
	"context"
	"errors"
	"fmt"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/replay/advice"
	"github.com/wayfare-market/wayfare/x402/wallet"
)

// A liveMarket is a client of a market that has just answered.
type liveMarket struct {
	api.Client
	fees api.Fees
}

var errMarketDown = errors.New("the market did not answer, and is left alone for 15 minutes")

// atMarket first asks a free question, so that a market that is down costs one short timeout.
func (a *Agent) atMarket(ctx context.Context, url string, visit func(liveMarket) error) error {
	if a.resting(url) {
		return errMarketDown
	}
	client, err := a.Market(ctx, url)
	if err != nil {
		return err
	}
	defer func() { _ = client.Wallet.Close() }() // Its journal is written as it goes.
	asking, cancel := context.WithTimeout(ctx, a.termsTimeout)
	defer cancel()
	fees, err := client.Fees(asking)
	if api.IsRefusal(err) {
		return err
	}
	if err != nil {
		a.rest(ctx, url)
		return errMarketDown
	}
	return visit(liveMarket{client, fees})
}

// WithMarket calls visit with a client of the market that UseMarket named.
func (a *Agent) WithMarket(ctx context.Context, visit func(api.Client) error) error {
	if a.market == "" {
		return fmt.Errorf("%w: no market is set", ErrInvalid)
	}
	return a.atMarket(ctx, a.market, func(v liveMarket) error { return visit(v.Client) })
}

func marketAdvice(err error) advice.Text {
	if errors.Is(err, wallet.ErrOverCap) {
		return advice.Of(advice.ChangeCaps)
	}
	return advice.Of(advice.CheckMarket)
}
