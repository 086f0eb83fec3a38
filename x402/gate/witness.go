package gate

import (
	"context"
	"time"

	sol "github.com/gagliardetto/solana-go"

	"github.com/wayfare-market/wayfare/x402/chain"
)

const (
	// sightingLifetime is a few blocks, in which most buyers sign with the same blockhashes.
	sightingLifetime = 2 * time.Second
	maxSightings     = 64
)

// A sighting is the chain's word that a blockhash was valid. Expiry can be
// counted from it however old it is, so payments with that blockhash share it.
type sighting struct {
	asked time.Time
	at    chain.Position
}

// witness is Chain.Witness, or a yes that it gave a moment ago.
func (g *Gate) witness(ctx context.Context, hash sol.Hash) (at chain.Position, shared bool, err error) {
	now := g.config.Now()
	if s, ok := g.sightings.Get(hash); ok && now.Sub(s.asked) <= sightingLifetime {
		return s.at, true, nil
	}
	if at, err = g.config.Chain.Witness(ctx, hash); err == nil {
		g.sightings.Add(hash, sighting{now, at})
	}
	return at, false, err
}
