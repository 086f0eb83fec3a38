package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/wayfare-market/wayfare/agent/purse"
	"github.com/wayfare-market/wayfare/agent/vault"
	"github.com/wayfare-market/wayfare/internal/chromium"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/skill"
)

const networkCheckTimeout = 5 * time.Second

type check struct {
	name string
	run  func(context.Context) finding
}

func (g doctor) checks() []check {
	return []check{
		{"home", g.checkHome}, {"browser", g.checkBrowser}, {"vault", g.checkVault}, {"wallet", g.checkWallet},
		{"market", checkMarket}, {"disk", g.checkDisk}, {"proxy", g.checkProxy}, {"hosts", g.checkHosts},
		{"imports", g.checkImports}, {"chrome", g.checkOwnChrome},
	}
}

func brokenBy(err error, fix string) finding {
	return finding{State: broken, Detail: wording.Explain(err), Fix: fix}
}

func (g doctor) checkHome(_ context.Context) finding {
	if _, err := g.home.Settings(); err != nil {
		return brokenBy(err, "Correct that file, or delete it to have the default settings.")
	}
	skills, err := g.library.Skills()
	if err = errors.Join(append(g.library.Unreadable(), err)...); err != nil {
		return brokenBy(err, "The other skills work. Restore the file from a backup, or forget the skill and get it again.")
	}

	return finding{State: working, Detail: fmt.Sprintf("%s; skills: %d", g.home.Dir, len(skills))}
}

func (g doctor) checkBrowser(ctx context.Context) finding {
	bin, err := chromium.Find()
	if errors.Is(err, chromium.ErrNotFound) {
		return brokenBy(chromium.ErrNotFound, "To have one, "+chromium.Advice()+".")
	}
	if err != nil {
		return brokenBy(err, "Correct WAYFARE_CHROMIUM, or unset it.")
	}
	const notASnap = "set WAYFARE_CHROMIUM to a browser that is not a snap."
	snap, err := chromium.SnapFolder(bin)
	if err != nil {
		return brokenBy(err, "Make that folder yours to write in, or "+notASnap)
	}
	switch version, err := chromium.Version(ctx, g.home.Path("browser")); {
	case errors.Is(err, chromium.ErrLocked):
		return brokenBy(err, "Until then, no page can start with the window's logins.")
	case err != nil && snap != "":
		return brokenBy(err, "It is a snap, which needs your home to be under /home. Otherwise "+notASnap)
	case err != nil:
		return brokenBy(err, "To have one that starts, "+chromium.Advice()+".")
	case snap != "":
		return finding{State: working, Detail: version + ", at " + bin + "; it is a snap, so its files are in " + snap}
	default:
		return finding{State: working, Detail: version + ", at " + bin}
	}
}

func (g doctor) checkVault(_ context.Context) finding {
	key, err := g.vault.KeyPlace()
	if err != nil {
		return brokenBy(err, "Unlock the keyring, or restore vault.key and vault.age from a backup. "+
			"To start again with no logins, move both out of the home.")
	}
	entries, err := g.vault.Entries()
	if err != nil {
		return brokenBy(err, "Restore vault.age from a backup.")
	}
	switch key {
	case vault.KeyNotMade:
		return finding{
			State: unused, Detail: "no login is saved", Fix: "To save one, run `wayfare vault set` or `wayfare vault import`.",
		}
	case vault.KeyInKeyring:
		return finding{State: working, Detail: fmt.Sprintf("its key is in the system keyring; entries: %d", len(entries))}
	default:
		return finding{State: working, Detail: fmt.Sprintf("its key is in a private file beside it; entries: %d", len(entries))}
	}
}

func (g doctor) checkWallet(ctx context.Context) finding {
	address, err := g.purse.Address()
	if errors.Is(err, purse.ErrNoWallet) {
		return finding{
			State: unused, Detail: "there is none, so nothing is bought or sold",
			Fix: "To have one, run `wayfare wallet create`.",
		}
	}
	if err != nil {
		return brokenBy(err, "Move that file somewhere safe, then run `wayfare wallet import FILE` with your backup of the key.")
	}
	settings, err := g.purse.Settings()
	if err != nil {
		return brokenBy(err, "Delete that file, then give the network and caps again with `wayfare wallet set`.")
	}
	const setRPC = "Run `wayfare wallet set --rpc-url URL` with a Solana RPC on its network, or `wayfare wallet use-sandbox`."
	if settings.RPCURL == "" {
		f := finding{State: broken, Detail: address + " has no Solana RPC, so it cannot pay", Fix: setRPC}
		if marketURL() == "" {
			f.State = unused
		}
		return f
	}
	ctx, cancel := context.WithTimeout(ctx, networkCheckTimeout)
	defer cancel()
	market, err := g.purse.Client(ctx, marketURL())
	if err != nil {
		return brokenBy(err, setRPC)
	}
	defer func() { _ = market.Wallet.Close() }() // Nothing was written.
	funds, err := market.Wallet.Funds(ctx)
	if err != nil {
		return brokenBy(fmt.Errorf("read the funds: %w", err), setRPC)
	}
	f := finding{State: working, Detail: fmt.Sprintf("%s holds %s on %s", address, funds, settings.Network)}
	if funds == 0 {
		f.Fix = fmt.Sprintf("To buy skills, send USDC on %s to that address.", settings.Network)
	}
	return f
}

func checkMarket(ctx context.Context) finding {
	url := marketURL()
	if url == "" {
		return finding{
			State: unused, Detail: "there is none, so skills are learned here",
			Fix: "To use one, set WAYFARE_MARKET to its URL, then run `wayfare setup`.",
		}
	}
	if origin, _ := skill.OriginOf(url); origin == "" {
		return brokenBy(fmt.Errorf("%q is not a URL", url), "Set WAYFARE_MARKET to one that starts with https:// or http://.")
	}
	ctx, cancel := context.WithTimeout(ctx, networkCheckTimeout)
	defer cancel()
	fees, err := api.Client{URL: url}.Fees(ctx)
	if err != nil {
		return brokenBy(err, "Set WAYFARE_MARKET to the URL of a market that is running, or unset it to work without one.")
	}
	return finding{State: working, Detail: fmt.Sprintf("%s answers; a search costs %s", url, fees.Search)}
}
