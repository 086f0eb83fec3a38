package faults

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/wayfare-market/wayfare/internal/pause"
	"github.com/wayfare-market/wayfare/loadtest/internal/rig"
	"github.com/wayfare-market/wayfare/sandbox/chain"
)

const (
	leastAcknowledged = 2000
	// unreplicatedTime is how long the broken run commits with no standby.
	unreplicatedTime = 2 * time.Second
)

// FailoverResult is the last line of the failover scenario.
type FailoverResult struct {
	// Acknowledged counts the purchases and top-ups that the market answered as done.
	Acknowledged int `json:"acknowledged"`
	Lost         int `json:"lost"`
	Doubled      int `json:"doubled"`
	// The times are from a kill until an operation that began after it was done, or until a payout was signed.
	ReplicaRecovery  float64 `json:"replica_recovery_seconds"`
	DatabaseRecovery float64 `json:"database_recovery_seconds"`
	PayoutRecovery   float64 `json:"payout_recovery_seconds"`
	// SignerRecovery is from the signer's new start until a payout was signed.
	SignerRecovery float64 `json:"signer_recovery_seconds"`
}

// Failover trades through nginx on three replicas. It kills one, then the signer, which it starts again, and then the
// primary database, whose standby it promotes.
func Failover(ctx context.Context, args []string, out io.Writer) (FailoverResult, error) {
	flags := flag.NewFlagSet("failover", flag.ContinueOnError)
	s, err := parse(flags, 4000, "async", args, out)
	if err != nil {
		return FailoverResult{}, err
	}
	o := &outage{async: s.broken != ""}
	r, err := run(ctx, s, rig.Config{Replicas: 3, Production: true, Standby: true}, o)
	if err != nil {
		return FailoverResult{}, err
	}
	trade := r.result()
	result := FailoverResult{
		Acknowledged: trade.Payments - r.ended(withdrawal, succeeded), Lost: trade.Lost, Doubled: trade.Doubled,
		ReplicaRecovery: r.recoveryFrom(o.replicaKilled), DatabaseRecovery: r.recoveryFrom(o.primaryKilled),
		PayoutRecovery: seconds(o.paidOut.Sub(o.primaryKilled)), SignerRecovery: seconds(o.signedAgain.Sub(o.signerBack)),
	}
	err = errors.Join(r.print(out), r.failure())
	if result.Acknowledged < leastAcknowledged {
		err = errors.Join(err, fmt.Errorf("only %d payments were acknowledged, of the %d that the scenario needs",
			result.Acknowledged, leastAcknowledged))
	}
	if min(result.ReplicaRecovery, result.DatabaseRecovery, result.PayoutRecovery, result.SignerRecovery) < 0 {
		err = errors.Join(err, errors.New("the market did not recover"))
	}
	_, unwritten := fmt.Fprintf(out,
		"\nSelling went on %.2f s after the replica was killed, and %.2f s after the primary was. Payouts went on after %.2f s,\n"+
			"and %.2f s after the signer was back.\n",
		result.ReplicaRecovery, result.DatabaseRecovery, result.PayoutRecovery, result.SignerRecovery)
	return result, errors.Join(err, unwritten)
}

// recoveryFrom is the seconds from kill until the first operation that began after it was done. It is negative if there
// was none.
func (r report) recoveryFrom(kill time.Time) float64 {
	var first time.Time
	for _, o := range r.operations {
		if o.outcome == succeeded && o.attempted.After(kill) && (first.IsZero() || o.ended.Before(first)) {
			first = o.ended
		}
	}
	return seconds(first.Sub(kill))
}

func seconds(d time.Duration) float64 { return max(math.Round(d.Seconds()*100)/100, -1) }

// An outage is the failover scenario's saboteur.
type outage struct {
	market *rig.Rig
	// async lets the standby fall behind the primary. That is a deliberate defect, which must make the run fail.
	async                                 bool
	replicaKilled, primaryKilled, paidOut time.Time
	signerBack, signedAgain               time.Time
	signerKills                           int
}

func (o *outage) begin(ctx context.Context, market *rig.Rig) error {
	o.market = market
	return market.Chain.SetFaults(ctx, withProviderLimits(chain.Faults{}))
}

func (o *outage) disruptions(int) []func(context.Context) error {
	return []func(context.Context) error{o.killReplica, o.killSigner, o.killPrimary}
}

func (o *outage) killReplica(context.Context) error {
	o.market.Replicas[0].Kill()
	o.replicaKilled = time.Now()
	return nil
}

func (o *outage) killSigner(ctx context.Context) error {
	o.signerKills++
	err := crashSigner(ctx, o.market.Signer)
	o.signerBack = time.Now()
	return err
}

func (o *outage) killPrimary(ctx context.Context) error {
	primary, standby := o.market.Primary, o.market.Standby
	if o.async {
		if err := errors.Join(primary.Set(ctx, "synchronous_standby_names", ""),
			standby.Set(ctx, "primary_conninfo", ""), pause.For(ctx, unreplicatedTime)); err != nil {
			return err
		}
	}
	primary.Kill()
	o.primaryKilled = time.Now()
	return standby.Promote(ctx)
}

func (o *outage) endFaults(ctx context.Context) error {
	return errors.Join(o.market.Chain.SetFaults(ctx, chain.Faults{}), requireRunning(o.market.Replicas[1:]))
}

func (o *outage) count(ctx context.Context) ([]tally, error) {
	db, err := pgxpool.New(ctx, o.market.Standby.URL)
	if err != nil {
		return nil, err
	}
	defer db.Close()
	var promotions int
	err = db.QueryRow(ctx, `SELECT (NOT pg_is_in_recovery())::integer, coalesce(min(signed_at), 'epoch')
		FROM payout_batches WHERE signed_at > $1`, o.primaryKilled).
		Scan(&promotions, &o.paidOut)
	err = errors.Join(err, db.QueryRow(ctx, `SELECT coalesce(min(signed_at), 'epoch') FROM payout_batches WHERE signed_at > $1`,
		o.signerBack).Scan(&o.signedAgain))
	killed := 0
	if !o.market.Replicas[0].Running() {
		killed++
	}
	rpc, uncounted := o.market.Chain.Injected(ctx)
	outages := []tally{
		{"replica killed with SIGKILL", killed}, {"signer killed with SIGKILL", o.signerKills},
		{"primary killed, and standby promoted", promotions},
	}
	return append(outages, refusedByProvider(rpc)...), errors.Join(err, uncounted)
}
