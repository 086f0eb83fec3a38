package stock

import (
	"context"
	"errors"

	"github.com/wayfare-market/wayfare/agent"
	"github.com/wayfare-market/wayfare/agent/purse"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/x402/solana"
)

// BuyingAgent returns an agent with a new home and default settings, whose wallet holds funds and uses this market.
func (s *Shop) BuyingAgent(ctx context.Context, funds usdc.Amount) (*agent.Agent, error) {
	key := solana.NewKey()
	a, err := agent.Open(s.folder.Path(key.Address().String()))
	if err != nil {
		return nil, err
	}
	a.Markets.URL = s.URL
	_, err = a.Purse.ChangeSettings(func(to *purse.Settings) { to.Network, to.RPCURL = solana.Devnet.Name, s.cluster.URL })
	return a, errors.Join(err, a.Purse.SaveKey(key), s.cluster.Fund(ctx, key.Address(), int64(funds)))
}
