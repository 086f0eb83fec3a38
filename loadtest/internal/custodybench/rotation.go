package custodybench

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/wayfare-market/wayfare/custody/orders"
	"github.com/wayfare-market/wayfare/custody/signerd"
	"github.com/wayfare-market/wayfare/internal/pause"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/loadtest/internal/rig"
	"github.com/wayfare-market/wayfare/marketplace/treasury"
	"github.com/wayfare-market/wayfare/x402/chain"
	"github.com/wayfare-market/wayfare/x402/solana"
)

const (
	maxWallets = 200
	maxRounds  = 200
	keyChanges = 2

	startingFunds = 10_000 * usdc.Dollar
	hotLimit      = 20 * usdc.Dollar
	// Each round leaves money behind, so the treasury grows past its hot limit.
	roundTopUp      = 3 * usdc.Dollar
	roundWithdrawal = usdc.Dollar
	roundOperations = 3
	// roundPause keeps the wallets from using up their funds while a change of key takes its time.
	roundPause = 300 * time.Millisecond

	allPaid = `NOT EXISTS (SELECT FROM payouts WHERE state IN ('due', 'sending'))`
)

// A rotation is a market whose key is changed while wallets trade on it.
type rotation struct {
	*market
	cold solana.Key
	// hot has each address that has taken payments, oldest first.
	hot     []chain.Address
	traders []*trader
	// refills counts the operator's transfers from the cold address.
	refills int

	mutex sync.Mutex
	lost  []string
}

// A trader is a wallet that has finished some rounds.
type trader struct {
	*user
	rounds int
}

func (r *rotation) lose(format string, args ...any) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.lost = append(r.lost, fmt.Sprintf(format, args...))
}

func (b *bench) rotate(ctx context.Context) error {
	cold := solana.NewKey()
	m, err := b.startMarket(ctx, "rotation", rig.Config{
		SignerFlags: []string{"--cold", cold.Address().String(), "--hot-limit", hotLimit.Decimal()},
	})
	if err != nil {
		return err
	}
	defer m.stop()
	r := &rotation{market: m, cold: cold, hot: []chain.Address{m.Treasury}}
	err = errors.Join(m.Chain.Fund(ctx, cold.Address(), 0), m.Chain.Airdrop(ctx, cold.Address(), solana.LamportsPerSOL))
	if err != nil {
		return err
	}
	roundCost, err := r.measureRound(ctx)
	if err != nil {
		return fmt.Errorf("measure a round in a quiet market: %w", err)
	}
	if err := errors.Join(r.tradeThroughChanges(ctx, b.wallets, b.rounds), r.settle(ctx)); err != nil {
		return err
	}
	if err := r.count(ctx, roundCost); err != nil {
		return err
	}
	var sweeps, keyMoves int
	if err := m.db.QueryRow(ctx, `
		SELECT count(*) FILTER (WHERE kind = 'sweep'), count(*) FILTER (WHERE kind = 'key')
		FROM treasury_moves WHERE state = 'landed'`).Scan(&sweeps, &keyMoves); err != nil {
		return err
	}
	for _, t := range r.traders {
		b.result.Operations += t.rounds * roundOperations
	}
	b.result.LostInRotation = len(r.lost)
	b.row("%d changes of key, each with a quote and a payout in flight\t", keyChanges)
	b.row("  top-ups, searches and withdrawals\t%d", b.result.Operations)
	b.row("  moves between keys\t%d\n  sweeps\t%d\n  refills\t%d\n  lost\t%d", keyMoves, sweeps, r.refills, len(r.lost))
	for _, loss := range r.lost[:min(len(r.lost), 20)] {
		b.row("LOST: %s", loss)
	}
	return nil
}

func (r *rotation) newTrader(ctx context.Context, transport http.RoundTripper) (*trader, error) {
	u, err := r.newUser(ctx, startingFunds, transport)
	if err != nil {
		return nil, err
	}
	t := &trader{user: u}
	r.traders = append(r.traders, t)
	return t, nil
}

func (t *trader) round(ctx context.Context) error {
	if _, err := t.TopUp(ctx, roundTopUp); err != nil {
		return fmt.Errorf("top up: %w", err)
	}
	if err := t.search(ctx); err != nil {
		return fmt.Errorf("search: %w", err)
	}
	if _, err := t.Withdraw(ctx, roundWithdrawal); err != nil {
		return fmt.Errorf("withdraw: %w", err)
	}
	t.rounds++
	return nil
}

// spent is what a wallet has neither on the chain nor in its balance. It is exact once its payouts are paid.
func (r *rotation) spent(ctx context.Context, t *trader) (usdc.Amount, error) {
	account, noAccount := t.Account(ctx)
	held, noHolding := r.holds(ctx, t.address)
	return startingFunds - held - account.Balance, errors.Join(noAccount, noHolding)
}

// measureRound returns what one round costs a wallet in fees and charges, which no change of key may alter.
func (r *rotation) measureRound(ctx context.Context) (usdc.Amount, error) {
	t, err := r.newTrader(ctx, nil)
	if err != nil {
		return 0, err
	}
	if err := errors.Join(t.round(ctx), r.awaitSQL(ctx, "its payout is paid", allPaid)); err != nil {
		return 0, err
	}
	return r.spent(ctx, t)
}

func (r *rotation) tradeThroughChanges(ctx context.Context, wallets, rounds int) error {
	var trading sync.WaitGroup
	var changed atomic.Bool
	defer trading.Wait()
	defer changed.Store(true)
	for range wallets {
		t, err := r.newTrader(ctx, nil)
		if err != nil {
			return err
		}
		trading.Go(func() {
			for (t.rounds < rounds || !changed.Load()) && pause.For(ctx, roundPause) == nil {
				if err := t.round(ctx); err != nil {
					r.lose("wallet %s: %v", t.address, err)
					return
				}
			}
		})
	}
	for range keyChanges {
		if err := r.changeKey(ctx); err != nil {
			return fmt.Errorf("change the key: %w", err)
		}
	}
	return nil
}

// changeKey has two admins change the key at a moment when a payout is being sent, and one wallet has a quote that it
// pays only after every replica quotes the new address.
func (r *rotation) changeKey(ctx context.Context) error {
	key := solana.NewKey()
	if err := signerd.Folder(r.Signer.Dir).Keys().Add(key); err != nil {
		return err
	}
	slow := &slowQuote{quoted: make(chan struct{}), release: make(chan struct{})}
	late, err := r.newTrader(ctx, slow)
	if err != nil {
		return err
	}
	if err := r.operateUntil(ctx, "a payout is being sent", `EXISTS (SELECT FROM payouts WHERE state = 'sending')`); err != nil {
		return err
	}
	var paying sync.WaitGroup
	defer paying.Wait()
	defer close(slow.release)
	paying.Go(func() {
		if err := late.round(ctx); err != nil {
			r.lose("a quote from before the change: %v", err)
		}
	})
	select {
	case <-slow.quoted:
	case <-time.After(patience):
		return fmt.Errorf("get a quote: %w", errNever)
	}
	if err := r.order(ctx, &orders.ChangeKey{Network: r.node.ID(), Address: key.Address()}, r.Signer.Admins...); err != nil {
		return err
	}
	r.hot = append(r.hot, key.Address())
	if err := await(ctx, "the new address is quoted", func() (bool, error) {
		described, err := r.traders[0].Market(ctx)
		return described.Treasury == key.Address().String(), err
	}); err != nil {
		return err
	}
	// The other replica follows within a second.
	if err := pause.For(ctx, 2*time.Second); err != nil {
		return err
	}
	return r.audit(ctx)
}

// slowQuote holds back the first 402 that its wallet gets.
type slowQuote struct {
	once            sync.Once
	quoted, release chan struct{}
}

func (s *slowQuote) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := http.DefaultTransport.RoundTrip(request)
	if err == nil && response.StatusCode == http.StatusPaymentRequired {
		s.once.Do(func() {
			close(s.quoted)
			<-s.release
		})
	}
	return response, err
}

func (r *rotation) audit(ctx context.Context) error {
	findings, err := r.Audit(ctx)
	for _, finding := range findings {
		r.lose("the audit: %s", finding)
	}
	return err
}

// operateUntil does an operator's part until an SQL condition holds: it moves from cold what the market asks for.
func (r *rotation) operateUntil(ctx context.Context, what, condition string) error {
	var refilledAt time.Time
	return await(ctx, what, func() (holds bool, _ error) {
		shortage, err := treasury.ReadShortage(ctx, r.db)
		if err != nil {
			return false, err
		}
		// The market needs a few ticks to see the last refill.
		if shortage.ShortBy > 0 && time.Since(refilledAt) > 5*time.Second {
			refill := chain.Transfer{To: r.hot[len(r.hot)-1], Amount: shortage.ShortBy}
			batch, err := r.node.SignBatch(ctx, r.cold, r.cold, []chain.Transfer{refill})
			if err != nil {
				return false, err
			}
			r.refills, refilledAt = r.refills+1, time.Now()
			return false, r.node.Send(ctx, batch.Transaction)
		}
		err = r.db.QueryRow(ctx, "SELECT "+condition).Scan(&holds)
		return holds, err
	})
}

// settle waits for the market to come to rest. What does not is lost.
func (r *rotation) settle(ctx context.Context) error {
	retired, active := r.hot[:len(r.hot)-1], r.hot[len(r.hot)-1]
	for _, step := range []func() error{
		func() error { return r.operateUntil(ctx, "every payout is paid", allPaid) },
		func() error {
			return await(ctx, "the retired keys hold nothing", func() (bool, error) {
				held, err := r.holds(ctx, retired...)
				return held == 0, err
			})
		},
		func() error {
			return await(ctx, "the hot wallet is within its limit", func() (bool, error) {
				held, err := r.holds(ctx, active)
				return held <= hotLimit, err
			})
		},
		func() error {
			return r.awaitSQL(ctx, "the last move is final", `NOT EXISTS (SELECT FROM treasury_moves WHERE state = 'sending')`)
		},
	} {
		if err := step(); errors.Is(err, errNever) {
			r.lose("%v", err)
		} else if err != nil {
			return err
		}
	}
	return nil
}

// count checks that each wallet has spent just what its rounds cost, and that the treasury has all that they lack.
func (r *rotation) count(ctx context.Context, roundCost usdc.Amount) error {
	everybody := append([]chain.Address{r.cold.Address()}, r.hot...)
	for _, t := range r.traders {
		spent, err := r.spent(ctx, t)
		if err != nil {
			return err
		}
		if want := usdc.Amount(t.rounds) * roundCost; spent != want {
			r.lose("wallet %s has spent %s on %d rounds, and not %s", t.address, spent, t.rounds, want)
		}
		everybody = append(everybody, t.address)
	}
	total, err := r.holds(ctx, everybody...)
	if err != nil {
		return err
	}
	if want := usdc.Amount(len(r.traders)) * startingFunds; total != want {
		r.lose("the wallets and the treasury hold %s together, and not %s", total, want)
	}
	return r.audit(ctx)
}
