package faults

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/wayfare-market/wayfare/internal/pause"
	"github.com/wayfare-market/wayfare/loadtest/internal/rig"
	"github.com/wayfare-market/wayfare/sandbox/chain"
)

const (
	// Each round of operations meets every kind of disruption once. A short run has a single round.
	operationsPerRound = 1000
	// minStalls allows for a stall whose held payout another fault drops, so that a second signing of it does no harm.
	minStalls = 3
	// expiryBlocks is past the 300 finalized blocks after which the market gives a payment up.
	expiryBlocks = 340
	// stallTime spans several ticks, and is well within a blockhash's life.
	stallTime = 2 * time.Second
	// holdTimeout allows for the election of a new leader for the market's jobs.
	holdTimeout = 25 * time.Second
	// startAttempts allows for a replica that fails to start because of a fault of the database or the chain.
	startAttempts = 10
	poll          = 100 * time.Millisecond
)

// chaos is the saboteur of the faults scenario. It reads the market's tables only to time its disruptions, and to count
// those that hit something. The model never reads them.
type chaos struct {
	seed                       uint64
	market                     *rig.Rig
	db                         *pgxpool.Pool
	random                     *rand.Rand
	kills, signerKills, stalls int
}

func (c *chaos) begin(ctx context.Context, market *rig.Rig) (err error) {
	c.market, c.random = market, rand.New(rand.NewPCG(c.seed, 0))
	market.Database.SetFaults(rig.DatabaseFaults{Seed: c.seed, LostCommit: 0.04, LostCommitAnswer: 0.04, LostAnswer: 0.002})
	if err := market.Chain.SetFaults(ctx, withProviderLimits(chain.Faults{
		Seed: c.seed, LostAnswer: 0.08, DroppedSend: 0.08, LateLanding: 0.08, MaxLateBlocks: 100, FailedRead: 0.02,
	})); err != nil {
		return err
	}
	c.db, err = pgxpool.New(ctx, market.DatabaseURL)
	return err
}

func (c *chaos) close() {
	if c.db != nil {
		c.db.Close()
	}
}

func (c *chaos) disruptions(operations int) (all []func(context.Context) error) {
	rounds := max(operations/operationsPerRound, 1)
	for range rounds {
		all = append(all, c.stall, c.expire, c.kill, c.dropConnections, c.killSigner, c.kill)
	}
	for range minStalls - rounds {
		all = append(all, c.stall)
	}
	return all
}

func (c *chaos) kill(ctx context.Context) (err error) {
	replica := c.market.Replicas[c.kills%len(c.market.Replicas)]
	if err := requireRunning(c.market.Replicas); err != nil {
		return err
	}
	replica.Kill()
	c.kills++
	if err := pause.For(ctx, time.Duration(c.random.Int64N(int64(time.Second)))); err != nil {
		return err
	}
	for range startAttempts {
		if err = replica.Start(ctx); err == nil {
			break
		}
	}
	return err
}

// killSigner strikes just after a batch was signed, while the rest of that tick's may be on their way.
func (c *chaos) killSigner(ctx context.Context) error {
	if err := c.await(ctx, "a payout", `SELECT EXISTS (SELECT FROM payout_batches WHERE signed_at > $1)`); err != nil {
		return err
	}
	c.signerKills++
	return crashSigner(ctx, c.market.Signer)
}

func (c *chaos) dropConnections(context.Context) error {
	c.market.Database.DropAll()
	return nil
}

// stall makes payments and payouts land late, after the market has looked for them in vain.
func (c *chaos) stall(ctx context.Context) error {
	c.stalls++
	return errors.Join(c.holdInFlight(ctx), pause.For(ctx, stallTime), c.awaitLookForPayout(ctx), c.market.Chain.Release(ctx))
}

// awaitLookForPayout waits until the market has looked for a held payout whose blockhash is still good. The other
// faults can keep its jobs from running for seconds, and a stall that the market never saw would test nothing.
func (c *chaos) awaitLookForPayout(ctx context.Context) error {
	return c.await(ctx, "the market to look for a payout", `
		SELECT EXISTS (
			SELECT FROM payout_batches batch JOIN river_job run ON run.attempted_at > batch.signed_at + interval '500 ms'
			WHERE batch.signed_at > $1::timestamptz - interval '2.2 s' AND batch.signed_at > now() - interval '4 s'
				AND batch.state IN ('sending', 'expired') AND run.args->>'name' = 'pay_out' AND run.state = 'completed')`)
}

// expire lets the blockhashes of payments and payouts run out.
func (c *chaos) expire(ctx context.Context) error {
	return errors.Join(c.holdInFlight(ctx), c.market.Chain.Advance(ctx, expiryBlocks), c.market.Chain.Release(ctx))
}

// holdInFlight stops transactions from landing, and waits until a payment and a payout have been sent.
func (c *chaos) holdInFlight(ctx context.Context) error {
	if err := c.market.Chain.Hold(ctx); err != nil {
		return err
	}
	return c.await(ctx, "a payment and a payout", `
		SELECT EXISTS (SELECT FROM payments WHERE state = 'claimed' AND claimed_at > $1)
			AND EXISTS (SELECT FROM payout_batches WHERE state = 'sending' AND signed_at > $1)`)
}

// await polls until a query is true, or holdTimeout has passed. The query's $1 is the time at which the wait began.
func (c *chaos) await(ctx context.Context, what, query string) error {
	for began, happened := time.Now(), false; !happened && time.Since(began) < holdTimeout; {
		if err := errors.Join(pause.For(ctx, poll), c.db.QueryRow(ctx, query, began).Scan(&happened)); err != nil {
			return fmt.Errorf("wait for %s: %w", what, err)
		}
	}
	return nil
}

func (c *chaos) endFaults(ctx context.Context) error {
	c.market.Database.SetFaults(rig.DatabaseFaults{})
	return errors.Join(c.market.Chain.SetFaults(ctx, chain.Faults{}), requireRunning(c.market.Replicas))
}

func requireRunning(replicas []*rig.Replica) error {
	for _, replica := range replicas {
		if !replica.Running() {
			return errors.New("a replica ended by itself: run again with -keep for its log")
		}
	}
	return nil
}

func (c *chaos) count(ctx context.Context) ([]tally, error) {
	var payments, payouts int
	rpc, err := c.market.Chain.Injected(ctx)
	err = errors.Join(err, c.db.QueryRow(ctx, `
		SELECT (SELECT count(*) FROM payments WHERE failure = 'expired'),
			(SELECT count(*) FROM payout_batches WHERE state = 'expired')`).
		Scan(&payments, &payouts))
	db := c.market.Database.Injected()
	return append([]tally{
		{"replica killed with SIGKILL", c.kills},
		{"signer killed with SIGKILL", c.signerKills},
		{"database connection dropped", db.Dropped},
		{"database cut before a commit", db.LostCommits},
		{"database cut after a commit", db.LostCommitAnswers},
		{"database cut after a statement", db.LostAnswers},
		{"RPC read failed", rpc.FailedReads},
		{"RPC answer to a send lost", rpc.LostAnswers},
		{"send dropped", rpc.DroppedSends},
		{"late landing", rpc.LateLandings},
		{"chain stalled", c.stalls},
		{"blockhash of a payment expired", payments},
		{"blockhash of a payout expired", payouts},
	}, refusedByProvider(rpc)...), err
}
