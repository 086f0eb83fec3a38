// Package commission is the requester's side of a bounty: it posts a task for a stranger to learn, tries the
// delivery, and accepts or rejects it. The worker's side is package bounty.
//
// The real inputs never reach the market, and a fee is released only for an answer that is known to fit.
package commission

import (
	"context"
	"fmt"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/agent/purse"
	"github.com/wayfare-market/wayfare/internal/mask"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/replay/advice"
)

// A Masker knows the vault's secrets well enough to hide them, and gives none out.
type Masker interface{ Masker() *mask.Masker }

// A Runner runs a skill that may not be installed.
type Runner interface {
	RunEntry(ctx context.Context, entry library.Entry, call replay.Call, signed *purse.Bills) (replay.Result, error)
}

// A Requester posts bounties, and decides on their deliveries.
type Requester struct {
	home    *home.Home
	library *library.Library
	runner  Runner
	vault   Masker
}

// New returns a Requester. It reads and writes nothing.
func New(h *home.Home, lib *library.Library, runner Runner, secrets Masker) *Requester {
	return &Requester{home: h, library: lib, runner: runner, vault: secrets}
}

// WithinFeeSetting returns a bounty if its fee is no more than the setting bounty.fee. A caller that may be
// a model decides only on those, since the person has allowed it to post no larger fee.
func (rq *Requester) WithinFeeSetting(ctx context.Context, market api.Client, id string) (api.Bounty, error) {
	settings, err := rq.home.Settings()
	if err != nil {
		return api.Bounty{}, err
	}
	history, err := market.Bounty(ctx, id)
	if err != nil {
		return api.Bounty{}, err
	}
	if history.Fee > settings.Bounty.Fee {
		return api.Bounty{}, advice.With(
			fmt.Errorf("%w: its fee of %s is above the setting bounty.fee", home.ErrInvalid, history.Fee),
			advice.Remedy{Kind: advice.LeaveBountyToPerson})
	}
	return history.Bounty, nil
}
