// Package statement keeps the signer's latest statement of the treasury where every replica can read it.
//
// The database only carries the statement. A replica believes it for the signature of the signer that it has pinned,
// and never goes back to an older one than it has seen, so a write to the database cannot redirect its payments.
package statement

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/wayfare-market/wayfare/custody"
	"github.com/wayfare-market/wayfare/marketplace/auth"
)

// A Querier is a pool or a transaction.
type Querier interface {
	QueryRow(ctx context.Context, sql string, args ...any) pgx.Row
}

// A Signer is where statements come from.
type Signer interface {
	Statement(ctx context.Context) (custody.Signed, error)
	// CatchUp shows the signer a statement of its own that is newer than its state, and returns its present one.
	CatchUp(ctx context.Context, newer custody.Signed) (custody.Signed, error)
}

// ErrNone means that no worker has reached the signer yet.
var ErrNone = errors.New("the database holds no statement from the signer: start the signer, and then a worker")

// Read returns the stored statement, and who signed it. That must be pinned, unless pinned is zero. With no pin, it
// proves nothing against somebody who can write to the database.
func Read(ctx context.Context, db Querier, pinned custody.Identity) (custody.Statement, custody.Identity, error) {
	signed, err := readSigned(ctx, db)
	if err != nil {
		return custody.Statement{}, pinned, err
	}
	if pinned.IsZero() {
		pinned = signed.Signer
	}
	statement, err := custody.OpenStatement(pinned, signed)
	return statement, pinned, err
}

func readSigned(ctx context.Context, db Querier) (signed custody.Signed, _ error) {
	var signer string
	err := db.QueryRow(ctx, `SELECT signer, body, signature FROM signer_statement`).Scan(&signer, &signed.Body, &signed.Signature)
	if errors.Is(err, pgx.ErrNoRows) {
		return signed, ErrNone
	}
	if err != nil {
		return signed, fmt.Errorf("read the signer's statement: %w", err)
	}
	// A name that cannot be read is left zero, which has signed nothing.
	signed.Signer, _ = custody.ParseIdentity(signer)
	return signed, nil
}

// A Store is one replica's view of the statement.
type Store struct {
	DB *pgxpool.Pool
	// Identity is the signer that this replica has pinned.
	Identity custody.Identity
	// Signer is nil in a replica that runs no jobs.
	Signer Signer

	// mutex guards the newest statement that this replica has seen.
	mutex  sync.Mutex
	newest custody.Signed
	serial int64
}

// Current returns the stored statement, or the newest that this replica has seen if the stored one is older or forged.
func (s *Store) Current(ctx context.Context) (custody.Statement, error) {
	signed, err := s.Signed(ctx)
	if err != nil {
		return custody.Statement{}, err
	}
	return custody.OpenStatement(s.Identity, signed)
}

// Treasury is the current statement's treasury on a network.
func (s *Store) Treasury(ctx context.Context, network string) (custody.Treasury, error) {
	current, err := s.Current(ctx)
	if err != nil {
		return custody.Treasury{}, err
	}
	treasury, err := current.On(network)
	if err != nil {
		return custody.Treasury{}, err
	}
	return *treasury, nil
}

// Signed is Current with its signature, for those who check it themselves.
func (s *Store) Signed(ctx context.Context) (custody.Signed, error) {
	stored, err := readSigned(ctx, s.DB)
	if err == nil {
		_, err = s.see(stored)
	} else if !errors.Is(err, ErrNone) {
		return custody.Signed{}, err
	}
	if newest, serial := s.seen(); serial > 0 {
		return newest, nil
	}
	return custody.Signed{}, err
}

// Fetch asks the signer for its statement, which Current then returns. It stores nothing.
func (s *Store) Fetch(ctx context.Context) (custody.Signed, error) {
	// Read before the signer is asked, so a higher serial number here can only mean that the signer went back.
	if _, err := s.Signed(ctx); err != nil && !errors.Is(err, ErrNone) && !errors.Is(err, custody.ErrNotSigned) {
		return custody.Signed{}, err
	}
	known, knownSerial := s.seen()
	signed, err := s.Signer.Statement(ctx)
	if err != nil {
		return custody.Signed{}, err
	}
	if serial, err := s.see(signed); err != nil || serial >= knownSerial {
		return signed, err
	}
	if signed, err = s.Signer.CatchUp(ctx, known); err != nil {
		return custody.Signed{}, fmt.Errorf("the signer's state is older than its statement %d: %w", knownSerial, err)
	}
	_, err = s.see(signed)
	return signed, err
}

// Refresh stores the signer's present statement, and so also undoes any edit of the stored one.
func (s *Store) Refresh(ctx context.Context) error {
	signed, err := s.Fetch(ctx)
	if err != nil {
		return err
	}
	return s.Save(ctx, signed)
}

// Save stores a statement, unless a newer one of the same signer's is there.
func (s *Store) Save(ctx context.Context, signed custody.Signed) error {
	serial, err := s.see(signed)
	if err != nil {
		return err
	}
	// Each try fails only if another write came between its read and its own write.
	const tries = 5
	for range tries {
		stored, err := readSigned(ctx, s.DB)
		if err != nil && !errors.Is(err, ErrNone) {
			return err
		}
		old, unsigned := custody.OpenStatement(s.Identity, stored)
		if unsigned == nil && stored.Signer == s.Identity && (old.Serial > serial || bytes.Equal(stored.Body, signed.Body)) {
			return nil
		}
		err = s.replace(ctx, stored, signed)
		if err == nil {
			return nil
		}
		if !errors.Is(err, pgx.ErrNoRows) {
			return fmt.Errorf("store the signer's statement: %w", err)
		}
	}
	return errors.New("store the signer's statement: something else keeps changing it")
}

// replace stores signed if stored is still there, and otherwise returns pgx.ErrNoRows. The console's list of admins
// changes with it, and at no other time, so the audit can see an edit of that list.
func (s *Store) replace(ctx context.Context, stored, signed custody.Signed) error {
	statement, err := custody.OpenStatement(s.Identity, signed)
	if err != nil {
		return err
	}
	return pgx.BeginFunc(ctx, s.DB, func(tx pgx.Tx) error {
		if err := tx.QueryRow(ctx, `
			INSERT INTO signer_statement (signer, body, signature) VALUES ($1, $2, $3)
			ON CONFLICT (only_row) DO UPDATE SET signer = $1, body = $2, signature = $3 WHERE signer_statement.signature = $4
			RETURNING only_row`, s.Identity.String(), signed.Body, signed.Signature, stored.Signature).Scan(new(bool)); err != nil {
			return err
		}
		return auth.MirrorAdmins(ctx, tx, statement.Admins, time.Now())
	})
}

// see checks a statement, remembers it unless a newer one was seen, and returns its serial number.
func (s *Store) see(signed custody.Signed) (serial int64, _ error) {
	statement, err := custody.OpenStatement(s.Identity, signed)
	if err != nil {
		return 0, err
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if statement.Serial >= s.serial {
		signed.Signer = s.Identity
		s.newest, s.serial = signed, statement.Serial
	}
	return statement.Serial, nil
}

func (s *Store) seen() (newest custody.Signed, serial int64) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.newest, s.serial
}
