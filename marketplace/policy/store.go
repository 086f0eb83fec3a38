package policy

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/wayfare-market/wayfare/marketplace/fault"
)

// Lag is the longest that a replica goes on under a policy that was replaced.
const Lag = time.Second

// A Store keeps every version of a market's policy. With none yet, Default is in force.
type Store struct {
	db     *pgxpool.Pool
	now    func() time.Time
	cached atomic.Pointer[reading]
	// refreshing is a lock that a context can interrupt. One caller reads the database, and those that waited use its
	// result.
	refreshing chan struct{}
}

type reading struct {
	policy Policy
	at     time.Time
}

// NewStore returns the store in db.
func NewStore(db *pgxpool.Pool, now func() time.Time) *Store {
	return &Store{db: db, now: now, refreshing: make(chan struct{}, 1)}
}

// Current implements Source, with at most one query in each Lag. That query
// needs a connection of its own, so call it before opening a transaction.
func (s *Store) Current(ctx context.Context) (Policy, error) {
	if p, ok := s.fresh(); ok {
		return p, nil
	}
	select {
	case s.refreshing <- struct{}{}:
		defer func() { <-s.refreshing }()
	case <-ctx.Done():
		return Policy{}, fmt.Errorf("read the policy: %w", ctx.Err())
	}
	if p, ok := s.fresh(); ok {
		return p, nil
	}
	at := s.now()
	p, err := latest(s.db.QueryRow(ctx, selectLatest))
	if err == nil {
		s.cached.Store(&reading{p, at})
	}
	return p, err
}

// Latest is Current without the cache, for a page that must show an edit at once.
func (s *Store) Latest(ctx context.Context) (Policy, error) {
	return latest(s.db.QueryRow(ctx, selectLatest))
}

func (s *Store) fresh() (Policy, bool) {
	last := s.cached.Load()
	if last == nil || s.now().Sub(last.at).Abs() >= Lag {
		return Policy{}, false
	}
	return last.policy, true
}

const selectLatest = `SELECT version, body FROM policies ORDER BY version DESC LIMIT 1`

func latest(row pgx.Row) (Policy, error) {
	p, err := scan(row)
	if errors.Is(err, pgx.ErrNoRows) {
		return Default(), nil
	}
	return p, err
}

// scan reads a stored policy. A setting that was added after the row was written gets its default.
func scan(row pgx.Row) (Policy, error) {
	p := Default()
	var body []byte
	err := row.Scan(&p.Version, &body)
	if err == nil {
		err = json.Unmarshal(body, &p)
	}
	if err != nil {
		return Policy{}, fmt.Errorf("read the policy: %w", err)
	}
	return p, nil
}

// Version returns the policy as it was at one version.
func (s *Store) Version(ctx context.Context, version int) (Policy, error) {
	p, err := scan(s.db.QueryRow(ctx, `SELECT version, body FROM policies WHERE version = $1::bigint`, version))
	if errors.Is(err, pgx.ErrNoRows) {
		return p, fault.NotFound.Errorf("the policy has no version %d", version)
	}
	return p, err
}

// A Revision says who made a version, why, and how it differs from the one before.
type Revision struct {
	Version int       `json:"version"`
	Actor   string    `json:"actor"`
	Reason  string    `json:"reason"`
	At      time.Time `json:"at"`
	// The first version's Changes are its differences from Default.
	Changes []Change `json:"changes"`
}

// A Change is one setting's old and new value, as a person would type them.
type Change struct {
	Key  string `json:"key"`
	From string `json:"from"`
	To   string `json:"to"`
}

// History returns at most limit revisions, newest first. If before is not zero, they are older than that version.
func (s *Store) History(ctx context.Context, before, limit int) ([]Revision, error) {
	rows, _ := s.db.Query(ctx, `
		SELECT version, actor, reason, created_at, changes FROM policies
		WHERE $1::bigint = 0 OR version < $1 ORDER BY version DESC LIMIT $2`, before, limit)
	revisions, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Revision])
	if err != nil {
		return nil, fmt.Errorf("read the policy's history: %w", err)
	}
	return revisions, nil
}
