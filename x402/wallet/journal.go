package wallet

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/wayfare-market/wayfare/internal/sqlite"
	"github.com/wayfare-market/wayfare/ledger/usdc"
)

const journalSchema = `
	CREATE TABLE payments (
		id           TEXT PRIMARY KEY,
		at_unix_nano INTEGER NOT NULL,
		request      BLOB NOT NULL,
		method       TEXT NOT NULL,
		url          TEXT NOT NULL,
		means        TEXT NOT NULL,
		amount       INTEGER NOT NULL,
		state        TEXT NOT NULL,
		signature    TEXT NOT NULL DEFAULT '',
		-- What is sent. Both are kept only while the payment is unfinished.
		proof        TEXT NOT NULL DEFAULT '',
		body         BLOB
	) STRICT;
	CREATE INDEX payments_by_time ON payments (at_unix_nano, means, amount);
	CREATE INDEX unfinished_payments ON payments (request) WHERE state = 'unfinished';`

type journal struct {
	db      *sql.DB
	lockDir string
}

// A payment is a row of the journal that this goroutine has locked. The lock is a file lock, so the operating system
// releases it if the process dies, and another process can then finish the payment.
type payment struct {
	Receipt
	method string
	body   []byte
	proof  string
	lock   *flock.Flock
	// maybeTaken means that the seller may already have the payment. Then only an answer from the seller itself, and
	// not from a proxy in between, can end it.
	maybeTaken bool
	// expired means that the payment was signed so long ago that no seller can still be settling it.
	expired bool
}

func newID() string { return rand.Text() }

func openJournal(ctx context.Context, dir string) (*journal, error) {
	j := &journal{lockDir: filepath.Join(dir, "locks")}
	err := os.MkdirAll(j.lockDir, 0o700)
	if err == nil {
		j.db, err = sqlite.Open(ctx, filepath.Join(dir, "payments.db"), journalSchema)
	}
	if err != nil {
		return nil, fmt.Errorf("open the wallet's journal: %w", err)
	}
	return j, nil
}

// reserve records p if it fits under the daily cap. A transfer counts even if
// it was refused, since a seller can refuse it and still send it to the chain.
func (j *journal) reserve(ctx context.Context, p *payment, request []byte, daily usdc.Amount) error {
	if held, err := j.tryLock(p); err != nil || !held {
		return errors.Join(errors.New("cannot lock a new payment"), err)
	}
	err := sqlite.Transact(ctx, j.db, func(tx *sql.Tx) error {
		if err := withinDailyCap(ctx, tx, p.Receipt, daily); err != nil {
			return err
		}
		_, err := tx.ExecContext(ctx, `
			INSERT INTO payments (id, at_unix_nano, request, method, url, means, amount, state, body)
			VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`,
			p.ID, p.At.UnixNano(), request, p.method, p.URL, p.Means, p.Amount, Unfinished, p.body)
		return err
	})
	if err != nil {
		p.release(true)
	}
	return err
}

func withinDailyCap(ctx context.Context, tx *sql.Tx, p Receipt, daily usdc.Amount) error {
	var transferred, bought usdc.Amount
	if err := tx.QueryRowContext(ctx, `
		SELECT coalesce(sum(amount) FILTER (WHERE means IN ('transfer', 'top-up')), 0),
			coalesce(sum(amount) FILTER (WHERE means IN ('transfer', 'balance')), 0)
		FROM payments WHERE at_unix_nano > ?`, p.At.Add(-24*time.Hour).UnixNano()).Scan(&transferred, &bought); err != nil {
		return err
	}
	// A transfer both leaves the wallet and buys something. A top-up only leaves it, and a balance only buys.
	spent := map[Means]usdc.Amount{Transfer: max(transferred, bought), TopUp: transferred, Balance: bought}[p.Means]
	if p.Amount > 0 && p.Amount > daily-spent {
		return fmt.Errorf("%w: %s, and %s of the daily cap of %s is spent", ErrOverCap, p.Amount, spent, daily)
	}
	return nil
}

func (j *journal) saveProof(ctx context.Context, p *payment) error {
	_, err := j.db.ExecContext(ctx, `UPDATE payments SET proof = ? WHERE id = ?`, p.proof, p.ID)
	return err
}

// finish records how p ended, and unlocks it. A payment that cannot have cost anything is deleted.
func (j *journal) finish(ctx context.Context, p *payment) (err error) {
	ctx = context.WithoutCancel(ctx)
	defer func() { p.release(err == nil && p.State != Unfinished) }()
	neverSigned := p.proof == ""
	finishedSignIn := p.Means == Signature && p.State != Unfinished
	balanceUnchanged := p.Means == Balance && (p.State == Refused || p.State == Credited)
	switch {
	case neverSigned, finishedSignIn, balanceUnchanged:
		_, err = j.db.ExecContext(ctx, `DELETE FROM payments WHERE id = ?`, p.ID)
	case p.State == Unfinished:
		_, err = j.db.ExecContext(ctx, `UPDATE payments SET signature = ? WHERE id = ?`, p.Transaction, p.ID)
	default:
		_, err = j.db.ExecContext(ctx,
			`UPDATE payments SET state = ?, signature = ?, proof = '', body = NULL WHERE id = ?`, p.State, p.Transaction, p.ID)
	}
	if err != nil {
		return fmt.Errorf("record payment %s: %w", p.ID, err)
	}
	return nil
}

// adopt locks and returns an unfinished payment that no other call is sending. It returns nil if there is none.
func (j *journal) adopt(ctx context.Context, condition string, value any) (*payment, error) {
	candidates, err := j.receipts(ctx, `state = 'unfinished' AND `+condition+` ORDER BY at_unix_nano`, value)
	if err != nil {
		return nil, err
	}
	for _, receipt := range candidates {
		p := &payment{Receipt: receipt}
		if held, err := j.tryLock(p); err != nil {
			return nil, err
		} else if !held {
			continue
		}
		// The call that held the lock may have finished the payment since it was listed.
		err := j.db.QueryRowContext(ctx, `SELECT method, body, proof FROM payments WHERE id = ? AND state = 'unfinished'`,
			p.ID).Scan(&p.method, &p.body, &p.proof)
		switch {
		case errors.Is(err, sql.ErrNoRows):
			p.release(true)
		case err != nil:
			p.release(false)
			return nil, err
		case p.proof != "":
			return p, nil
		default:
			p.State = Refused
			if err := j.finish(ctx, p); err != nil {
				return nil, err
			}
		}
	}
	return nil, nil
}

func (j *journal) tryLock(p *payment) (bool, error) {
	p.lock = flock.New(filepath.Join(j.lockDir, p.ID))
	return p.lock.TryLock()
}

// release unlocks p. The lock's file is removed only if p is finished for good, since two processes could otherwise
// lock two different files of the same name.
func (p *payment) release(forGood bool) {
	_ = p.lock.Unlock()
	if forGood {
		_ = os.Remove(p.lock.Path())
	}
}

func (j *journal) receipts(ctx context.Context, condition string, value any) (receipts []Receipt, err error) {
	rows, err := j.db.QueryContext(ctx,
		`SELECT id, at_unix_nano, url, means, amount, state, signature FROM payments WHERE `+condition, value)
	if err != nil {
		return nil, fmt.Errorf("read the wallet's journal: %w", err)
	}
	defer func() { err = errors.Join(err, rows.Close()) }()
	receipts = []Receipt{}
	for rows.Next() {
		var r Receipt
		var at int64
		if err := rows.Scan(&r.ID, &at, &r.URL, &r.Means, &r.Amount, &r.State, &r.Transaction); err != nil {
			return nil, err
		}
		r.At = time.Unix(0, at).UTC()
		receipts = append(receipts, r)
	}
	return receipts, rows.Err()
}

// Receipts lists the latest payments, newest first.
func (w *Wallet) Receipts(ctx context.Context, limit int) ([]Receipt, error) {
	return w.journal.receipts(ctx, `amount > 0 ORDER BY at_unix_nano DESC LIMIT ?`, limit)
}

// An Unanswered is a signed request whose outcome is unknown. Resume takes its ID.
type Unanswered struct {
	ID   string
	Body []byte
}

// UnansweredAt lists the unfinished requests to url, oldest first.
func (w *Wallet) UnansweredAt(ctx context.Context, url string) (requests []Unanswered, err error) {
	rows, err := w.journal.db.QueryContext(ctx,
		`SELECT id, body FROM payments WHERE state = 'unfinished' AND proof <> '' AND url = ? ORDER BY at_unix_nano`, url)
	if err != nil {
		return nil, fmt.Errorf("read the wallet's journal: %w", err)
	}
	defer func() { err = errors.Join(err, rows.Close()) }()
	for rows.Next() {
		var r Unanswered
		if err := rows.Scan(&r.ID, &r.Body); err != nil {
			return nil, err
		}
		requests = append(requests, r)
	}
	return requests, rows.Err()
}
