// Package booklog keeps the book's Merkle log in PostgreSQL, proves each wallet's part of it, and checks it against
// the book. Package custody/proof has its format.
//
// A periodic job appends to the log, so no purchase waits for it. Leaves are committed before their head is signed, so
// after a crash the log still extends whatever the signer has seen.
package booklog

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/mod/sumdb/tlog"

	"github.com/wayfare-market/wayfare/custody/proof"
	"github.com/wayfare-market/wayfare/ledger"
)

// A Signer remembers the last head that it signed, out of the database's reach, and signs only one that extends it.
type Signer interface {
	LastHead(context.Context) (proof.SignedHead, error)
	SignHead(context.Context, proof.Extension) (proof.SignedHead, error)
}

const (
	// batchSize bounds the entries of one transaction, and the leaves of one read.
	batchSize = 1000
	// batchesPerHead lets wallets see the progress of a long catch-up, as after an upgrade.
	batchesPerHead = 50
	// signAttempts allows for other replicas that have a head signed at the same moment.
	signAttempts = 3
)

// Extend checkpoints the ledger, logs every entry up to the checkpoint, and has the new head signed. Any number of
// processes may call it at once.
func Extend(ctx context.Context, db *pgxpool.Pool, signer Signer) error {
	// If this fails, the entries up to the checkpoint before can still be logged.
	checkpointErr := ledger.Checkpoint(ctx, db)
	for more := true; more; {
		var err error
		for batch := 0; more && err == nil && batch < batchesPerHead; batch++ {
			more, err = appendBatch(ctx, db)
		}
		if err == nil {
			err = sign(ctx, db, signer)
		}
		if err != nil {
			return errors.Join(checkpointErr, fmt.Errorf("extend the log: %w", err))
		}
	}
	return checkpointErr
}

// appendBatch logs the next entries. No posting can still appear below the ledger's checkpoint, so none is skipped.
func appendBatch(ctx context.Context, db *pgxpool.Pool) (more bool, err error) {
	err = pgx.BeginTxFunc(ctx, db, pgx.TxOptions{IsoLevel: pgx.ReadCommitted}, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `SELECT FROM log_head FOR UPDATE`); err != nil {
			return err
		}
		size, through, err := readEnd(ctx, tx)
		if err != nil {
			return err
		}
		rows, _ := tx.Query(ctx, `
			SELECT entry FROM ledger_postings p
			WHERE id > $1 AND id <= (SELECT through FROM ledger_checkpoint)
				AND id = `+firstPostingOf(`p.entry`)+`
				AND (SELECT true FROM ledger_entries WHERE key = p.entry)
			ORDER BY id LIMIT $2`, pgx.QueryExecModeDescribeExec, through, batchSize)
		keys, err := pgx.CollectRows(rows, pgx.RowTo[string])
		if err != nil || len(keys) == 0 {
			return err
		}
		more = len(keys) == batchSize
		entries, err := readEntries(ctx, tx, keys)
		if err != nil {
			return err
		}
		return appendEntries(ctx, tx, size, entries)
	})
	return more, err
}

// readEnd returns the number of leaves, and the first posting of the last entry that is logged.
func readEnd(ctx context.Context, db ledger.Querier) (size, through int64, err error) {
	err = db.QueryRow(ctx, `SELECT index + 1, first_posting FROM log_leaves ORDER BY index DESC LIMIT 1`).Scan(&size, &through)
	if errors.Is(err, pgx.ErrNoRows) {
		return 0, 0, nil
	}
	return size, through, err
}

// loggedThrough returns the first posting of the last entry among the log's first size leaves.
func loggedThrough(ctx context.Context, db ledger.Querier, size int64) (through int64, err error) {
	err = db.QueryRow(ctx, `
		SELECT coalesce((SELECT first_posting FROM log_leaves WHERE index < $1 ORDER BY index DESC LIMIT 1), 0)`,
		size).Scan(&through)
	return through, err
}

// A leaf is a row of log_leaves. In the leaf of a whole entry, Wallet and Sequence are nil.
type leaf struct {
	Index        int64
	Entry        string
	FirstPosting int64
	Wallet       *string
	Sequence     *int64
	Text         string
	Hashes       []byte
}

func appendEntries(ctx context.Context, tx pgx.Tx, size int64, entries []entry) error {
	newest, err := newestLeaves(ctx, tx, entries)
	if err != nil {
		return err
	}
	var leaves []leaf
	for _, e := range entries {
		leaves = append(leaves, leaf{Entry: e.Key, FirstPosting: e.firstPosting, Text: e.leaf(rand.Text()).Text()})
		for _, wallet := range e.wallets() {
			next := newest.after(wallet).Next(e.side(wallet), rand.Text())
			newest[wallet] = next
			leaves = append(leaves,
				leaf{Entry: e.Key, FirstPosting: e.firstPosting, Wallet: &wallet, Sequence: &next.Sequence, Text: next.Text()})
		}
	}
	tree, err := readEdge(ctx, tx, size)
	if err != nil {
		return err
	}
	columns := []string{"index", "entry", "first_posting", "wallet", "sequence", "text", "hashes"}
	_, err = tx.CopyFrom(ctx, pgx.Identifier{"log_leaves"}, columns, pgx.CopyFromSlice(len(leaves), func(i int) ([]any, error) {
		l := leaves[i]
		hashes, err := tree.add(l.Text)
		return []any{size + int64(i), l.Entry, l.FirstPosting, l.Wallet, l.Sequence, l.Text, hashes}, err
	}))
	return err
}

// walletLeaves has the newest leaf of each wallet.
type walletLeaves map[string]proof.WalletLeaf

// after returns the leaf that wallet's next one follows.
func (w walletLeaves) after(wallet string) proof.WalletLeaf {
	newest := w[wallet]
	newest.Wallet = wallet
	return newest
}

func newestLeaves(ctx context.Context, tx pgx.Tx, entries []entry) (walletLeaves, error) {
	var wallets []string
	for _, e := range entries {
		wallets = append(wallets, e.wallets()...)
	}
	rows, _ := tx.Query(ctx, `
		SELECT name, text FROM (SELECT DISTINCT unnest($1::text[]) AS name) wallets,
			LATERAL (SELECT text FROM log_leaves WHERE wallet = name ORDER BY sequence DESC LIMIT 1) newest`,
		pgx.QueryExecModeDescribeExec, wallets)
	newest := walletLeaves{}
	var wallet string
	var text []byte
	_, err := pgx.ForEachRow(rows, []any{&wallet, &text}, func() error {
		var l proof.WalletLeaf
		if err := json.Unmarshal(text, &l); err != nil {
			return fmt.Errorf("read the newest leaf of %s: %w", wallet, err)
		}
		newest[wallet] = l
		return nil
	})
	return newest, err
}

// sign has the whole log signed, and stores its head.
func sign(ctx context.Context, db *pgxpool.Pool, signer Signer) (err error) {
	var signed proof.SignedHead
	for range signAttempts {
		if signed, err = askForHead(ctx, db, signer); err == nil {
			break
		}
	}
	if err != nil {
		return err
	}
	head, err := signed.Unchecked()
	if err != nil {
		return err
	}
	var restarts int
	err = db.QueryRow(ctx, `
		WITH stored AS (
			UPDATE log_head SET text = $1, signature = $2, restarts = $3, size = $4 WHERE (restarts, size) <= ($3, $4))
		SELECT restarts FROM log_head`, signed.Text, signed.Signature, len(head.Restarts), head.Size).Scan(&restarts)
	if err == nil && restarts > len(head.Restarts) {
		return fmt.Errorf("the signer knows of %d restarts of the log, and the database of %d: "+
			"if the signer's folder was restored, order the missing ones again", len(head.Restarts), restarts)
	}
	return err
}

func askForHead(ctx context.Context, db *pgxpool.Pool, signer Signer) (proof.SignedHead, error) {
	signed, err := signer.LastHead(ctx)
	if err != nil {
		return signed, err
	}
	last, err := signed.Unchecked()
	if err != nil {
		return signed, err
	}
	var extension proof.Extension
	if extension.Size, _, err = readEnd(ctx, db); err != nil {
		return signed, err
	}
	err = withHashes(ctx, db, func(stored tlog.HashReader) (err error) {
		if extension.Root, err = tlog.TreeHash(extension.Size, stored); err != nil {
			return err
		}
		growth, err := proveGrowth(last.Size, extension.Size, stored)
		extension.Growth = proof.PathOf(growth)
		return err
	})
	if err != nil {
		return signed, err
	}
	return signer.SignHead(ctx, extension)
}

func readHead(ctx context.Context, db ledger.Querier) (signed proof.SignedHead, _ error) {
	err := db.QueryRow(ctx, `SELECT text, signature FROM log_head`).Scan(&signed.Text, &signed.Signature)
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return signed, fmt.Errorf("read the log's head: %w", err)
	}
	return signed, nil
}
