package bounties

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
)

// The run fails unless each of these has happened, since it would not have tested them.
const (
	crashes        = "replicas killed with SIGKILL"
	waits          = "leases refused to a worker that must wait"
	lateDeliveries = "late deliveries refused"
	cheatsCaught   = "hard-coded skills caught"
	slashes        = "lying validators slashed"
	onAcceptance   = "paid on acceptance"
	onSilence      = "paid after silence"
	byValidators   = "paid by validators' majority"
	afterALook     = "paid after silence, once judged"
	byAdmin        = "paid by an admin's decision"
	refunded       = "refunded"
	toOwnNode      = "paid to the requester's own node"
)

var required = []string{
	crashes, waits, lateDeliveries, cheatsCaught, slashes, onAcceptance, onSilence, afterALook,
	byValidators, byAdmin, refunded, toOwnNode,
}

type report struct {
	Result
	problems []string
}

func (r report) failure() error {
	if len(r.problems) == 0 {
		return nil
	}
	return fmt.Errorf("the market failed the scenario in %d ways, of which the first is: %s", len(r.problems), r.problems[0])
}

func (w *world) judge(ctx context.Context) (r report, err error) {
	due := map[string]usdc.Amount{}
	if w.tally[slashes] > 0 {
		due[w.validators[liar].address()] = -stake
	}
	for _, s := range w.postings {
		w.settle(s, due)
	}
	for _, a := range w.actors() {
		account, noAccount := persist(ctx, func() (api.Account, error) { return a.Account(ctx) })
		onChain, noFunds := a.Wallet.Funds(ctx)
		if err := errors.Join(noAccount, noFunds); err != nil {
			return r, err
		}
		gain := onChain + account.Balance + account.EarningsDue - startingFunds
		if gain != due[a.address()] {
			w.fault("wallet %s has gained %s, and not %s", a.address(), gain, due[a.address()])
		}
		if r.LeftInEscrow += account.Escrow + account.Stake + account.Undelivered; slices.Contains(addresses(w.colluders),
			a.address()) {
			r.OwnNodeGain += gain
		}
	}
	var inRows int
	if err := w.db.QueryRow(ctx, `
		WITH held AS (SELECT site, bounty, number, tstzrange(started_at, greatest(started_at, coalesce(ended_at, 'infinity'))) AS during
			FROM bounty_leases JOIN bounties ON id = bounty)
		SELECT (SELECT count(*) FROM bounties), count(*)
		FROM held a JOIN held b USING (site) WHERE (a.bounty, a.number) < (b.bounty, b.number)
			AND a.during && b.during`).Scan(&r.Bounties, &inRows); err != nil {
		return r, err
	}
	if r.Bounties != len(w.postings) {
		w.fault("%d bounties were posted, and the market has %d", len(w.postings), r.Bounties)
	}
	r.Lost, r.Crashes, r.OverlappingLeases, r.problems = len(w.faults), w.tally[crashes], max(inRows, overlaps(w.holds)), w.faults
	findings, err := w.market.Audit(ctx)
	r.problems = append(r.problems, findings...)
	for problem, is := range map[string]bool{"leases overlapped": r.OverlappingLeases > 0,
		"money is left in escrow": r.LeftInEscrow != 0, "paying one's own node gained": r.OwnNodeGain > 0} {
		if is {
			r.problems = append(r.problems, problem)
		}
	}
	for _, event := range required {
		if w.tally[event] == 0 {
			r.problems = append(r.problems, "the run had no "+event)
		}
	}
	return r, err
}

func addresses(actors []actor) (all []string) {
	for _, a := range actors {
		all = append(all, a.address())
	}
	return all
}

// settle adds to due what a bounty owes each wallet. Every delivery that passed works, so its worker must be paid.
func (w *world) settle(s *posting, due map[string]usdc.Amount) {
	b, requester, earners := s.last, s.requester.address(), w.passed[s.last.ID]
	want := map[bool]api.BountyState{true: api.BountyPaid, false: api.BountyRefunded}[len(earners) > 0]
	if b.State != want || len(earners) > 1 || s.accepted && want != api.BountyPaid {
		w.fault("bounty %s is %s, though %d deliveries passed", b.ID, b.State, len(earners))
	}
	if len(earners) == 0 {
		w.count(refunded)
		return
	}
	due[requester] -= s.request.Fee
	due[earners[0]] += s.request.Fee
	if s.rejected {
		due[requester] -= s.request.Fee / 10
	}
	for _, v := range b.Verdicts {
		if v.Works != nil {
			wage := s.request.Fee / 10 / 3
			if due[v.Validator] += wage; !s.rejected {
				due[earners[0]] -= wage
			}
		}
	}
	judged := s.saw(api.BountyDisputed) || s.saw(api.BountyReferred)
	if s.conduct == leavesItOpen && !judged {
		w.fault("bounty %s was paid, though nothing showed that its delivery fits", b.ID)
	}
	switch {
	case requester == w.colluders[0].address():
		w.count(toOwnNode)
	case s.conduct == leavesItOpen:
		w.count(afterALook)
	case s.saw(api.BountyReferred):
		w.count(byAdmin)
	case s.rejected:
		w.count(byValidators)
	case s.accepted:
		w.count(onAcceptance)
	default:
		w.count(onSilence)
	}
}

// overlaps counts the pairs of workers that held one site at once.
func overlaps(holds []hold) (pairs int) {
	for i, a := range holds {
		for _, b := range holds[:i] {
			if a.site == b.site && a.from.Before(a.to) && b.from.Before(b.to) && a.from.Before(b.to) && b.from.Before(a.to) {
				pairs++
			}
		}
	}
	return pairs
}

func (w *world) print(out io.Writer, r report, took time.Duration) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintf(table, "seed %d: %d bounties, %d workers, %d sites, in %s\n", w.seed,
		r.Bounties, workers, sites, took.Round(time.Second))
	for _, what := range slices.Sorted(maps.Keys(w.tally)) {
		_, _ = fmt.Fprintf(table, "%s\t%d\n", what, w.tally[what])
	}
	cuts := w.market.Database.Injected()
	_, _ = fmt.Fprintf(table, "database cut at a commit\t%d\n", cuts.LostCommits+cuts.LostCommitAnswers)
	for _, problem := range r.problems[:min(len(r.problems), 10)] {
		_, _ = fmt.Fprintln(table, "FAILED:", problem)
	}
	return table.Flush()
}
