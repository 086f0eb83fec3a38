package policy

import "context"

// Latest is Current without the cache, for a page that must show an edit at once.
func (s *Store) Latest(ctx context.Context) (Policy, error) {
	return latest(s.db.QueryRow(ctx, selectLatest))
}
