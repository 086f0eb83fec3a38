package ledger_test

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/ledger/usdc"
)

// atOnce runs n calls concurrently, and counts their errors. An error is counted under the first of known that it
// matches.
func atOnce(n int, call func(i int) error, known ...error) map[error]int {
	outcomes := map[error]int{}
	var mu sync.Mutex
	var all sync.WaitGroup
	for i := range n {
		all.Go(func() {
			err := call(i)
			for _, target := range known {
				if errors.Is(err, target) {
					err = target
				}
			}
			mu.Lock()
			defer mu.Unlock()
			outcomes[err]++
		})
	}
	all.Wait()
	return outcomes
}

// eitherWay posts through a transaction or through one of two writers.
func (b book) eitherWay() func(int, ledger.Entry) error {
	writers := []*ledger.Writer{ledger.NewWriter(b.db), ledger.NewWriter(b.db)}
	return func(i int, entry ledger.Entry) error {
		if i%3 == 2 {
			return b.try(entry)
		}
		_, err := writers[i%3].Post(b.ctx, entry, nil)
		return err
	}
}

func TestCompetingSpendsTakeExactlyWhatIsThere(t *testing.T) {
	b := newBook(t)
	b.post(transfer("deposit", treasury, ann, 25))
	post := b.eitherWay()
	outcomes := atOnce(90, func(i int) error {
		return post(i, transfer(fmt.Sprint("spend", i), ann, fees, 1))
	}, ledger.ErrInsufficientFunds)
	require.Equal(t, map[error]int{nil: 25, ledger.ErrInsufficientFunds: 65}, outcomes)
	require.Equal(t, []usdc.Amount{0, 25}, b.balances(ann, fees))
	require.Empty(t, b.findings())
}

func TestOppositeTransfersDoNotDeadlock(t *testing.T) {
	b := newBook(t)
	b.post(transfer("a", treasury, ann, 100), transfer("b", treasury, bob, 100))
	post, pair := b.eitherWay(), []ledger.Account{ann, bob}
	outcomes := atOnce(120, func(i int) error { return post(i, transfer(fmt.Sprint("t", i), pair[i%2], pair[1-i%2], 1)) })
	require.Equal(t, map[error]int{nil: 120}, outcomes)
	require.Equal(t, []usdc.Amount{100, 100}, b.balances(ann, bob))
}

func TestOneOfTwoEntriesWinsAContestedKey(t *testing.T) {
	b := newBook(t)
	post, pair := b.eitherWay(), []ledger.Account{ann, bob}
	outcomes := atOnce(60, func(i int) error { return post(i, transfer("same", treasury, pair[i%2], 7)) }, ledger.ErrKeyReused)
	require.Equal(t, map[error]int{nil: 30, ledger.ErrKeyReused: 30}, outcomes)
	require.ElementsMatch(t, []usdc.Amount{0, 7}, b.balances(ann, bob))
}

func TestACallersChangesCommitWithItsEntryAndSpoilNoOther(t *testing.T) {
	b := newBook(t)
	b.tamper(`CREATE TABLE receipts (n int)`)
	writer, errRefused := ledger.NewWriter(b.db), errors.New("refused")
	outcomes := atOnce(120, func(i int) error {
		n := i / 2 // Each entry is posted twice.
		_, err := writer.Post(b.ctx, transfer(fmt.Sprint("e", n), treasury, ann, 1), func(ctx context.Context, tx pgx.Tx) error {
			if _, err := tx.Exec(ctx, `INSERT INTO receipts VALUES ($1)`, n); err != nil || n%6 != 0 {
				return err
			}
			return errRefused
		})
		return err
	})
	require.Equal(t, map[error]int{nil: 100, errRefused: 20}, outcomes)
	var receipts, matched int
	require.NoError(t, b.db.QueryRow(b.ctx,
		`SELECT count(*), count(DISTINCT key) FROM receipts LEFT JOIN ledger_entries ON key = 'e' || n`).Scan(&receipts, &matched))
	require.Equal(t, []int{50, 50}, []int{receipts, matched})
	require.Equal(t, []usdc.Amount{50}, b.balances(ann))
}

// postSlowly draws the entry's ids now, and returns the function that commits it.
func (b book) postSlowly(t *testing.T, entry ledger.Entry) (commit func()) {
	tx, err := b.db.Begin(b.ctx)
	require.NoError(t, err)
	t.Cleanup(func() { _ = tx.Rollback(context.WithoutCancel(b.ctx)) })
	require.NoError(t, ledger.Post(b.ctx, tx, entry))
	return func() { require.NoError(t, tx.Commit(b.ctx)) }
}

func TestACheckpointWaitsForASlowCommitAndBlocksNobody(t *testing.T) {
	b := newBook(t)
	commit := b.postSlowly(t, transfer("slow", treasury, fees, 1))
	b.post(transfer("quick", treasury, fees, 10))

	impatient, cancel := context.WithTimeout(b.ctx, 200*time.Millisecond)
	defer cancel()
	require.ErrorIs(t, ledger.Checkpoint(impatient, b.db), context.DeadlineExceeded)

	done := make(chan error, 1)
	go func() { done <- ledger.Checkpoint(b.ctx, b.db) }()
	b.post(transfer("meanwhile", treasury, fees, 100))
	require.Equal(t, []usdc.Amount{110}, b.balances(fees))
	commit()
	require.NoError(t, <-done)
	require.Equal(t, []usdc.Amount{111}, b.balances(fees))
	require.Empty(t, b.findings())

	var counted int
	require.NoError(t, b.db.QueryRow(b.ctx, `SELECT max(closing) FROM ledger_days`).Scan(&counted))
	require.Contains(t, []int{11, 111}, counted)
}

func TestAStatementCountsACommitThatLandsBetweenItsPages(t *testing.T) {
	b := newBook(t)
	commit := b.postSlowly(t, transfer("slow", treasury, fees, 1))
	b.post(transfer("second", treasury, fees, 10), transfer("third", treasury, fees, 100))
	first := b.page(fees, "", 1)
	commit()
	b.checkpoint()
	rest := b.page(fees, first.Next, 5).Lines
	require.Len(t, rest, 2)
	require.Equal(t, []usdc.Amount{110, 11, 1}, []usdc.Amount{first.Lines[0].Balance, rest[0].Balance, rest[1].Balance})
}

func TestReplicasCheckpointTogetherUnderLoad(t *testing.T) {
	b := newBook(t)
	post := b.eitherWay()
	outcomes := atOnce(12, func(i int) (err error) {
		for n := 0; n < 25 && err == nil; n++ {
			if i < 3 {
				err = ledger.Checkpoint(b.ctx, b.db)
			} else {
				err = post(i, transfer(fmt.Sprint("e", i, "-", n), treasury, fees, 1))
			}
		}
		return err
	})
	require.Equal(t, map[error]int{nil: 12}, outcomes)
	require.Equal(t, []usdc.Amount{225, 225}, b.balances(treasury, fees))
	require.Empty(t, b.findings())
}

func TestAStuckBatchDoesNotHoldUpTheNext(t *testing.T) {
	b := newBook(t)
	writer := ledger.NewWriter(b.db)
	stuck, release, done := make(chan struct{}), make(chan struct{}), make(chan error, 1)
	go func() {
		_, err := writer.Post(b.ctx, transfer("stuck", treasury, ann, 1), func(context.Context, pgx.Tx) error {
			close(stuck)
			<-release
			return nil
		})
		done <- err
	}()
	<-stuck
	_, err := writer.Post(b.ctx, transfer("next", treasury, bob, 1), nil)
	close(release)
	require.NoError(t, err)
	require.NoError(t, <-done)
}
