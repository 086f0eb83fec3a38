package siteproxy

import (
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/wayfare-market/wayfare/internal/sqlite"
	"github.com/wayfare-market/wayfare/x402/chain"
	"github.com/wayfare-market/wayfare/x402/gate"
	"github.com/wayfare-market/wayfare/x402/wire"
)

const (
	answerLifetime = 24 * time.Hour
	// paymentLifetime is also how long a payment that bought nothing stays good.
	paymentLifetime = 30 * 24 * time.Hour
)

const schema = `
	CREATE TABLE quote_key (one INTEGER PRIMARY KEY CHECK (one = 1), key BLOB NOT NULL) STRICT;
	CREATE TABLE payments (
		id             TEXT PRIMARY KEY,
		message_hash   TEXT NOT NULL UNIQUE,
		payer          TEXT NOT NULL,
		source         TEXT NOT NULL,
		amount         INTEGER NOT NULL,
		claimed_slot   INTEGER NOT NULL,
		claimed_height INTEGER NOT NULL,
		state          TEXT NOT NULL,
		changed_unix   INTEGER NOT NULL,
		signature      TEXT NOT NULL DEFAULT '',
		failure        TEXT NOT NULL DEFAULT '',
		answer         BLOB
	) STRICT;
	CREATE INDEX unsettled_payments ON payments (payer) WHERE state = 'claimed';
	CREATE INDEX stored_answers ON payments (changed_unix) WHERE answer IS NOT NULL;
	CREATE INDEX payments_by_time ON payments (changed_unix);`

// A store is a gate.Store in SQLite. Only one process can open it, so the payments that are being delivered are kept in
// memory, and a crash leaves no payment locked.
type store struct {
	db         *sql.DB
	lock       *flock.Flock
	now        func() time.Time
	quoteKey   []byte
	delivering sync.Map
}

func openStore(ctx context.Context, dir string, now func() time.Time) (*store, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	s := &store{lock: flock.New(filepath.Join(dir, "lock")), now: now}
	held, err := s.lock.TryLock()
	if err != nil {
		return nil, err
	}
	if !held {
		return nil, fmt.Errorf("another proxy is using %s", dir)
	}
	if s.db, err = sqlite.Open(ctx, filepath.Join(dir, "payments.db"), schema); err != nil {
		return nil, errors.Join(err, s.lock.Unlock())
	}
	// The quote key is stored with the payments, so that both are lost together. If only the payments were lost, a
	// quote that was already paid could be claimed again.
	if err := s.db.QueryRowContext(ctx, `INSERT INTO quote_key VALUES (1, ?) ON CONFLICT DO UPDATE SET key = key RETURNING key`,
		[]byte(rand.Text()+rand.Text())).Scan(&s.quoteKey); err != nil {
		return nil, errors.Join(err, s.close())
	}
	return s, nil
}

func (s *store) close() error { return errors.Join(s.db.Close(), s.lock.Unlock()) }

func (s *store) Claim(ctx context.Context, p gate.Payment) error {
	return sqlite.Transact(ctx, s.db, func(tx *sql.Tx) error {
		var known bool
		var unsettled int
		err := tx.QueryRowContext(ctx, `
			SELECT EXISTS (SELECT 1 FROM payments WHERE id = ? OR message_hash = ?),
				(SELECT count(*) FROM payments WHERE state = 'claimed' AND payer = ?)`,
			p.ID, p.MessageHash, p.Payer.String()).Scan(&known, &unsettled)
		switch {
		case err != nil:
			return err
		case known:
			return gate.ErrAlreadyClaimed
		case unsettled >= gate.MaxUnsettled:
			return gate.ErrBusy
		}
		_, err = tx.ExecContext(ctx, `
			INSERT INTO payments (id, message_hash, payer, source, amount, claimed_slot, claimed_height, state, changed_unix)
			VALUES (?, ?, ?, ?, ?, ?, ?, 'claimed', ?)`,
			p.ID, p.MessageHash, p.Payer.String(), p.Source.String(), p.Amount, p.ClaimedAt.Slot, p.ClaimedAt.Height, s.now().Unix())
		return err
	})
}

func (s *store) Payment(ctx context.Context, id string) (gate.Payment, error) {
	found, err := s.payments(ctx, `id = ?`, id)
	if err != nil {
		return gate.Payment{}, err
	}
	if len(found) == 0 {
		return gate.Payment{}, gate.ErrNotFound
	}
	return found[0], nil
}

func (s *store) Unsettled(ctx context.Context) ([]gate.Payment, error) {
	return s.payments(ctx, `state = 'claimed'`)
}

func (s *store) payments(ctx context.Context, condition string, args ...any) (found []gate.Payment, err error) {
	rows, err := s.db.QueryContext(ctx, `
		SELECT id, message_hash, payer, source, amount, claimed_slot, claimed_height, state, changed_unix, signature, failure, answer
		FROM payments WHERE `+condition, args...)
	if err != nil {
		return nil, fmt.Errorf("read payments: %w", err)
	}
	defer func() { err = errors.Join(err, rows.Close()) }()
	for rows.Next() {
		var p gate.Payment
		var changed int64
		var answer []byte
		if err := rows.Scan(&p.ID, &p.MessageHash, &p.Payer, &p.Source, &p.Amount, &p.ClaimedAt.Slot,
			&p.ClaimedAt.Height, &p.State, &changed, &p.Signature, &p.Failure, &answer); err != nil {
			return nil, err
		}
		if answer != nil {
			if err := json.Unmarshal(answer, &p.Answer); err != nil {
				return nil, fmt.Errorf("read payment %s: %w", p.ID, err)
			}
		}
		if p.Answer != nil {
			// The age lets a caller that needs a current answer see that this one is old.
			p.Answer.Header.Set(wire.StoredHeader, strconv.FormatInt(max(s.now().Unix()-changed, 0), 10))
		}
		found = append(found, p)
	}
	return found, rows.Err()
}

func (s *store) Settle(ctx context.Context, p gate.Payment, landed chain.Transaction) error {
	err := s.db.QueryRowContext(ctx, `
		UPDATE payments SET state = 'settled', signature = ?, changed_unix = ? WHERE id = ? AND state = 'claimed' RETURNING state`,
		landed.Signature.String(), s.now().Unix(), p.ID).Scan(&p.State)
	if errors.Is(err, sql.ErrNoRows) {
		err = s.db.QueryRowContext(ctx, `SELECT state FROM payments WHERE id = ?`, p.ID).Scan(&p.State)
	}
	if err == nil && p.State == gate.Failed {
		err = errors.New("it was given up as failed")
	}
	if err != nil {
		return fmt.Errorf("settle payment %s: %w", p.ID, err)
	}
	return nil
}

func (s *store) Fail(ctx context.Context, p gate.Payment, reason gate.Reason) error {
	_, err := s.db.ExecContext(ctx, `
		UPDATE payments SET state = 'failed', failure = ?, changed_unix = ? WHERE id = ? AND state = 'claimed'`,
		reason, s.now().Unix(), p.ID)
	return err
}

func (s *store) Deliver(ctx context.Context, p gate.Payment, handle func(context.Context) gate.Answer) (gate.Answer, error) {
	if _, taken := s.delivering.LoadOrStore(p.ID, true); taken {
		return gate.Answer{}, gate.ErrBusy
	}
	defer s.delivering.Delete(p.ID)
	// Another request may have delivered it since the gate looked.
	p, err := s.Payment(ctx, p.ID)
	if err != nil {
		return gate.Answer{}, err
	}
	if p.State != gate.Settled {
		return gate.Answer{}, gate.ErrBusy
	}
	answer := handle(ctx)
	if !answer.Succeeded() {
		return answer, nil
	}
	var stored []byte
	if answer.Header.Get(streamedHeader) == "" {
		stored, err = json.Marshal(answer)
	}
	if err == nil {
		_, err = s.db.ExecContext(ctx, `UPDATE payments SET state = 'closed', answer = ?, changed_unix = ? WHERE id = ?`,
			stored, s.now().Unix(), p.ID)
	}
	if err != nil {
		return gate.Answer{}, fmt.Errorf("close payment %s: %w", p.ID, err)
	}
	return answer, nil
}

// prune forgets old answers and payments, but never one whose outcome is
// unknown. A forgotten payment cannot be claimed again, since its quote has expired.
func (s *store) prune(ctx context.Context) error {
	if _, err := s.db.ExecContext(ctx, `UPDATE payments SET answer = NULL WHERE answer IS NOT NULL AND changed_unix < ?`,
		s.now().Add(-answerLifetime).Unix()); err != nil {
		return err
	}
	_, err := s.db.ExecContext(ctx, `DELETE FROM payments WHERE changed_unix < ? AND state <> 'claimed'`,
		s.now().Add(-paymentLifetime).Unix())
	return err
}
