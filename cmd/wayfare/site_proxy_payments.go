package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/wayfare-market/wayfare/agent/purse"
	"github.com/wayfare-market/wayfare/internal/netguard"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/siteproxy"
	"github.com/wayfare-market/wayfare/x402/chain"
	"github.com/wayfare-market/wayfare/x402/solana"
)

// findPayments fills in the payee, the chain and the facilitator, from the flags and the wallet's settings.
func (f *proxyFlags) findPayments(ctx context.Context, own *purse.Purse) (err error) {
	if f.payTo == "" {
		if f.payTo, err = own.Address(); err != nil {
			return fmt.Errorf("%s, or give --pay-to", wording.Explain(err))
		}
	}
	if f.PayTo, err = chain.ParseAddress(f.payTo); err != nil {
		return errors.New("--pay-to is not a Solana address")
	}
	settlement, err := f.settlement(ctx, own)
	if err != nil {
		return err
	}
	f.Chain, f.Facilitator, err = settlement.Connect(ctx, f.PayTo)
	switch {
	case errors.Is(err, siteproxy.ErrNoFacilitator):
		return fmt.Errorf("give --facilitator-url or --fee-payer: %w, and no sandbox answers in WAYFARE_MARKET", err)
	case errors.Is(err, siteproxy.ErrNoRPC):
		return fmt.Errorf("give --rpc-url: %w", err)
	case errors.Is(err, siteproxy.ErrNoPayeeAccount):
		return fmt.Errorf("%w: send it some USDC once or, in a sandbox, run `wayfare wallet use-sandbox`", err)
	case errors.Is(err, siteproxy.ErrFeePayerIsPayee):
		return errors.New("--fee-payer must be another key than the wallet that is paid")
	default:
		return err
	}
}

// settlement takes each setting from its flag, or else from a sandbox if no facilitator is given, or else from the
// wallet.
func (f *proxyFlags) settlement(ctx context.Context, own *purse.Purse) (siteproxy.Settlement, error) {
	s := siteproxy.Settlement{Network: f.network, RPCURL: f.rpcURL, FacilitatorURL: f.facilitatorURL}
	if f.facilitatorURL == "" && f.feePayer == "" && netguard.IsLoopbackURL(f.Market) {
		if sandbox, err := api.FindSandbox(ctx, f.Market); err == nil {
			s.FacilitatorURL = sandbox.FacilitatorURL
			s.Network, s.RPCURL = cmp.Or(s.Network, solana.Devnet.Name), cmp.Or(s.RPCURL, sandbox.RPCURL)
		}
	}
	settings, err := own.Settings()
	if err != nil {
		return s, err
	}
	s.Network, s.RPCURL = cmp.Or(s.Network, settings.Network), cmp.Or(s.RPCURL, settings.RPCURL)
	if f.feePayer == "" {
		return s, nil
	}
	text, err := os.ReadFile(f.feePayer)
	if err != nil {
		// The error is not repeated, since the argument may be the key itself, typed by mistake.
		return s, errors.New("cannot read the file in --fee-payer: give the path of a keypair")
	}
	if s.FeePayer, err = solana.ParseKey(text); err != nil {
		return s, fmt.Errorf("--fee-payer: %w", err)
	}
	return s, nil
}
