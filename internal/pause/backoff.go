package pause

import (
	"context"
	"time"

	"github.com/cenkalti/backoff/v5"
)

// A Backoff is a series of waits that grow from a first length up to a longest. It serves one loop.
type Backoff struct{ waits backoff.ExponentialBackOff }

// Retries doubles each wait. It suits a request that failed, where the other side needs time to recover.
func Retries(first, longest time.Duration) *Backoff {
	return &Backoff{backoff.ExponentialBackOff{InitialInterval: first, MaxInterval: longest, Multiplier: 2}}
}

// Polls lengthens each wait by half. It suits waiting for work to finish, where doubling would notice the end late.
func Polls(first, longest time.Duration) *Backoff {
	return &Backoff{backoff.ExponentialBackOff{InitialInterval: first, MaxInterval: longest, Multiplier: 1.5}}
}

// Next returns the next wait, for a caller that does the waiting itself.
func (b *Backoff) Next() time.Duration { return b.waits.NextBackOff() }

// Wait sleeps for the next wait, or returns the error of ctx if that ends first.
func (b *Backoff) Wait(ctx context.Context) error { return For(ctx, b.Next()) }
