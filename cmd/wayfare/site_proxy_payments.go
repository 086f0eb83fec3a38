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
	"github.com/wayfare-market/wayfare/x402/chain"
	"github.com/wayfare-market/wayfare/x402/solana"
)

// findPayments fills in the payee, the chain and the facilitator, and checks that a payment could arrive.
func (f *proxyFlags) findPayments(ctx context.Context, own *purse.Purse) (err error) {
	if f.payTo == "" {
		if f.payTo, err = own.Address(); err != nil {
			return fmt.Errorf("%s, or give --pay-to", wording.Explain(err))
		}
	}
	if f.PayTo, err = chain.ParseAddress(f.payTo); err != nil {
		return errors.New("--pay-to is not a Solana address")
	}
	if f.facilitatorURL == "" && f.feePayer == "" {
		var sandbox api.Sandbox
		onLoopback := netguard.IsLoopbackURL(f.Market)
		if onLoopback {
			sandbox, err = api.FindSandbox(ctx, f.Market)
		}
		if !onLoopback || err != nil {
			return errors.New("give --facilitator-url or --fee-payer: somebody must send payments to the chain, and no sandbox answers in WAYFARE_MARKET")
		}
		f.facilitatorURL, f.network, f.rpcURL = sandbox.FacilitatorURL, cmp.Or(f.network, solana.Devnet.Name), cmp.Or(f.rpcURL, sandbox.RPCURL)
	}
	if err := f.findChain(ctx, own); err != nil {
		return err
	}
	if f.facilitatorURL != "" {
		f.Facilitator, err = solana.RemoteFacilitator(f.facilitatorURL)
		return err
	}
	text, err := os.ReadFile(f.feePayer)
	if err != nil {
		// The argument may be the key itself, typed by mistake.
		return errors.New("cannot read the file in --fee-payer: give the path of a keypair")
	}
	key, err := solana.ParseKey(text)
	if err != nil {
		return fmt.Errorf("--fee-payer: %w", err)
	}
	if key.Address() == f.PayTo {
		return errors.New("--fee-payer must be another key than the wallet that is paid")
	}
	if lamports, err := f.Chain.Lamports(ctx, key.Address()); err != nil || lamports == 0 {
		return cmp.Or(err, fmt.Errorf("the fee payer %s has no SOL for the network's fees", key.Address()))
	}
	f.Facilitator = solana.NewFacilitator(f.Chain, key)
	return nil
}

func (f *proxyFlags) findChain(ctx context.Context, own *purse.Purse) error {
	settings, err := own.Settings()
	if err != nil {
		return err
	}
	network, err := solana.NetworkNamed(cmp.Or(f.network, settings.Network))
	if err != nil {
		return err
	}
	if f.rpcURL = cmp.Or(f.rpcURL, settings.RPCURL); f.rpcURL == "" {
		return errors.New("give --rpc-url: the proxy believes only the chain about a payment")
	}
	if f.Chain, err = solana.NewChain(f.rpcURL, network); err != nil {
		return err
	}
	if err := f.Chain.CheckNetwork(ctx); err != nil {
		return err
	}
	holding, err := f.Chain.Holding(ctx, f.PayTo)
	if err == nil && (!holding.Exists || holding.Blocked) {
		err = fmt.Errorf("%s has no USDC account that can be paid: send it some USDC once or, in a sandbox, run `wayfare wallet use-sandbox`", f.PayTo)
	}
	return err
}
