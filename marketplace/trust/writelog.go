package trust

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5/pgxpool"
)

// A WriteLog is the market's verify.WriteLog, which all replicas share.
type WriteLog struct{ DB *pgxpool.Pool }

// Has reports whether a probe was seen to change something.
func (l WriteLog) Has(ctx context.Context, probe string) (wrote bool, err error) {
	if err := l.DB.QueryRow(ctx, `SELECT EXISTS (SELECT FROM writing_probes WHERE digest = $1)`,
		probe).Scan(&wrote); err != nil {
		return false, fmt.Errorf("look up a probe: %w", err)
	}
	return wrote, nil
}

// Add notes that a probe changed something, so that it is never sent again.
func (l WriteLog) Add(ctx context.Context, probe string) error {
	if _, err := l.DB.Exec(ctx, `INSERT INTO writing_probes (digest) VALUES ($1) ON CONFLICT DO NOTHING`, probe); err != nil {
		return fmt.Errorf("record a probe that wrote: %w", err)
	}
	return nil
}
