package booklog

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
	"golang.org/x/mod/sumdb/tlog"

	"github.com/wayfare-market/wayfare/ledger"
)

// An edge is the newest complete subtree of each height. That is all it takes to add a leaf, or to hash the tree.
type edge struct {
	size   int64
	newest [64]tlog.Hash
}

// readEdge returns the edge of the stored tree's first size leaves.
func readEdge(ctx context.Context, db ledger.Querier, size int64) (*edge, error) {
	e := &edge{size: size}
	return e, withHashes(ctx, db, func(stored tlog.HashReader) error {
		for level := range e.newest {
			if complete := size >> level; complete > 0 {
				hashes, err := stored.ReadHashes([]int64{tlog.StoredHashIndex(level, complete-1)})
				if err != nil {
					return err
				}
				e.newest[level] = hashes[0]
			}
		}
		return nil
	})
}

// ReadHashes implements tlog.HashReader.
func (e *edge) ReadHashes(indexes []int64) ([]tlog.Hash, error) {
	hashes := make([]tlog.Hash, len(indexes))
	for i, index := range indexes {
		level, _ := tlog.SplitStoredHashIndex(index)
		hashes[i] = e.newest[level]
	}
	return hashes, nil
}

// add appends a leaf, and returns the hashes that are stored with it.
func (e *edge) add(text string) (stored []byte, _ error) {
	hashes, err := tlog.StoredHashes(e.size, []byte(text), e)
	for level, hash := range hashes {
		e.newest[level], stored = hash, append(stored, hash[:]...)
	}
	e.size++
	return stored, err
}

func (e *edge) root() (tlog.Hash, error) { return tlog.TreeHash(e.size, e) }

// withHashes calls use twice: once to learn which hashes it needs, and once with them, after a single query.
//
// A hash that the table has lost reads as zeros. The proof that needed it then fails at the signer or in the wallet,
// which says more than an error here would.
func withHashes(ctx context.Context, db ledger.Querier, use func(tlog.HashReader) error) error {
	byLeaf := map[int64][]byte{}
	reader := tlog.HashReaderFunc(func(indexes []int64) ([]tlog.Hash, error) {
		hashes := make([]tlog.Hash, len(indexes))
		for i, index := range indexes {
			level, n := tlog.SplitStoredHashIndex(index)
			lastLeaf := (n+1)<<level - 1
			stored, wanted := byLeaf[lastLeaf]
			if !wanted {
				byLeaf[lastLeaf] = nil
			}
			copy(hashes[i][:], stored[min(level*tlog.HashSize, len(stored)):])
		}
		return hashes, nil
	})
	if err := use(reader); err != nil {
		return err
	}
	wanted := make([]int64, 0, len(byLeaf))
	for index := range byLeaf {
		wanted = append(wanted, index)
	}
	rows, _ := db.Query(ctx, `SELECT index, hashes FROM log_leaves WHERE index = ANY ($1)`, wanted)
	var index int64
	var stored []byte
	if _, err := pgx.ForEachRow(rows, []any{&index, &stored}, func() error { byLeaf[index] = stored; return nil }); err != nil {
		return fmt.Errorf("read the log's hashes: %w", err)
	}
	return use(reader)
}

// proveGrowth is tlog.ProveTree, with an empty proof where there is nothing to prove or nothing can be proven.
func proveGrowth(from, to int64, stored tlog.HashReader) ([]tlog.Hash, error) {
	if from <= 0 || from > to {
		return nil, nil
	}
	return tlog.ProveTree(to, from, stored)
}
