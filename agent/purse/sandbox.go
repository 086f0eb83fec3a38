package purse

import (
	"context"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/x402/solana"
)

// UseSandbox gets test USDC from the sandbox whose market is at marketURL, and makes the wallet pay on its chain.
func (p *Purse) UseSandbox(ctx context.Context, marketURL string) (address string, given usdc.Amount, err error) {
	if address, err = p.Address(); err != nil {
		return "", 0, err
	}
	sandbox, err := api.FindSandbox(ctx, marketURL)
	if err != nil {
		return "", 0, err
	}
	funds, err := api.UseFaucet(ctx, marketURL, address)
	if err != nil {
		return "", 0, err
	}
	// Top-ups are turned off: the money is not real, and a transfer for each call shows x402 at work.
	_, err = p.ChangeSettings(func(s *Settings) { s.Network, s.RPCURL, s.AutoTopUp = solana.Devnet.Name, sandbox.RPCURL, 0 })
	return address, funds.Amount, err
}
