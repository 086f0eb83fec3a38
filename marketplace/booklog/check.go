package booklog

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/custody"
	"github.com/wayfare-market/wayfare/custody/proof"
)

// maxFindings bounds what is said of the leaves, since one cause can spoil every one.
const maxFindings = 100

// A Checked is the outcome of Check.
type Checked struct {
	Findings, Warnings []string
	// Signed is the number of leaves under the newest head.
	Signed int64
	// Restarts is how often the admins have started the log anew.
	Restarts int
}

// Check recomputes every leaf from the book, and the tree from the leaves, and compares the tree with the stored head
// and with witnessed, the signer's own last head. A superuser can put an older head back in the database, but cannot
// change the signer's. It must be read before tx takes its snapshot, and is the zero value if it is not known.
func Check(ctx context.Context, tx pgx.Tx, signer custody.Identity, witnessed proof.SignedHead) (Checked, error) {
	stored, err := readHead(ctx, tx)
	if err != nil {
		return Checked{}, err
	}
	c := &checker{newest: walletLeaves{}}
	for _, signed := range slices.Compact([]proof.SignedHead{stored, witnessed}) {
		if head, err := signed.Open(signer); err != nil {
			c.Findings = append(c.Findings, err.Error())
		} else {
			c.addHead(head)
		}
	}
	if err := c.checkLeaves(ctx, tx); err != nil {
		return Checked{}, fmt.Errorf("check the log: %w", err)
	}
	if err := c.checkUnlogged(ctx, tx); err != nil {
		return Checked{}, fmt.Errorf("check the log: %w", err)
	}
	return c.Checked, nil
}

type checker struct {
	Checked
	heads []proof.Head
	tree  edge
	// newest has each wallet's last leaf as the log has it, so that one edit of the book is found once.
	newest walletLeaves
	// entry is the one whose leaves are being read, or nil if it is already found wanting. due are its wallets that
	// have had no leaf yet.
	entry *entry
	due   []string
	// through is the first posting of the last entry that is logged and still in the book.
	through      int64
	hashesDiffer bool
}

// addHead keeps only the heads since the last restart.
func (c *checker) addHead(head proof.Head) {
	if len(c.heads) > 0 {
		switch known := len(c.heads[0].Restarts); {
		case len(head.Restarts) > known:
			c.heads, c.Signed = nil, 0
		case len(head.Restarts) < known, head.Size == c.heads[0].Size && head.Root == c.heads[0].Root:
			return
		}
	}
	c.heads, c.Signed, c.Restarts = append(c.heads, head), max(c.Signed, head.Size), len(head.Restarts)
}

func (c *checker) find(format string, args ...any) {
	if len(c.Findings) < maxFindings {
		c.Findings = append(c.Findings, fmt.Sprintf(format, args...))
	}
}

func (c *checker) checkLeaves(ctx context.Context, tx pgx.Tx) error {
	var forks []string
	for next := int64(0); ; {
		leaves, entries, err := readBatch(ctx, tx, next)
		if err != nil {
			return err
		}
		if len(leaves) == 0 {
			break
		}
		for _, l := range leaves {
			if l.Index != next {
				c.find("the log has lost its leaves %d to %d", next, l.Index-1)
				c.hashesDiffer = true
			}
			next = l.Index + 1
			c.checkLeaf(l, entries)
			forked, err := c.grow(l)
			if err != nil {
				return err
			}
			if forked {
				forks = append(forks, fmt.Sprintf("the log's first %d leaves are not those that the signer signed", c.tree.size))
			}
		}
	}
	c.endEntry()
	if c.tree.size < c.Signed {
		forks = append(forks, fmt.Sprintf("the log has %d leaves, but the signer has signed %d", c.tree.size, c.Signed))
	}
	c.Findings = append(c.Findings, forks...)
	return nil
}

func readBatch(ctx context.Context, tx pgx.Tx, from int64) ([]leaf, map[string]*entry, error) {
	rows, _ := tx.Query(ctx, `
		SELECT index, entry, first_posting, wallet, sequence, text, hashes FROM log_leaves
		WHERE index >= $1 ORDER BY index LIMIT $2`, from, batchSize)
	leaves, err := pgx.CollectRows(rows, pgx.RowToStructByPos[leaf])
	if err != nil || len(leaves) == 0 {
		return nil, nil, err
	}
	var keys []string
	for _, l := range leaves {
		if l.Wallet == nil {
			keys = append(keys, l.Entry)
		}
	}
	entries, err := readEntries(ctx, tx, keys)
	byKey := make(map[string]*entry, len(entries))
	for i, e := range entries {
		byKey[e.Key] = &entries[i]
	}
	return leaves, byKey, err
}

// grow adds a leaf to the recomputed tree, and reports whether that now contradicts a head.
func (c *checker) grow(l leaf) (forked bool, _ error) {
	hashes, err := c.tree.add(l.Text)
	if err != nil {
		return false, err
	}
	if !c.hashesDiffer && !bytes.Equal(hashes, l.Hashes) {
		c.hashesDiffer = true
		c.find("the hashes that are stored with leaf %d of the log are not those of its leaves", l.Index)
	}
	for _, head := range c.heads {
		if head.Size == c.tree.size {
			if root, err := c.tree.root(); err != nil || root != head.Root {
				return true, err
			}
		}
	}
	return false, nil
}

func (c *checker) checkLeaf(l leaf, entries map[string]*entry) {
	// Both kinds of leaf have a salt. A text that cannot be read has none, and so differs from what it should be.
	var logged proof.WalletLeaf
	_ = json.Unmarshal([]byte(l.Text), &logged)
	if l.Wallet == nil {
		c.endEntry()
		c.startEntry(l, entries[l.Entry], logged.Salt)
		return
	}
	wallet := *l.Wallet
	previous := c.newest.after(wallet)
	c.newest[wallet] = proof.WalletLeaf{Sequence: logged.Sequence, Balances: logged.Balances}
	if c.entry == nil && l.Index > 0 {
		return
	}
	if len(c.due) == 0 || c.due[0] != wallet {
		c.find("leaf %d of the log gives %s a part in entry %s that the book does not", l.Index, wallet, l.Entry)
		return
	}
	c.due = c.due[1:]
	want := previous.Next(c.entry.side(wallet), logged.Salt)
	if l.Text != want.Text() || *l.Sequence != want.Sequence || l.FirstPosting != c.entry.firstPosting {
		c.find("leaf %d of the log is not what entry %s did to %s", l.Index, c.entry.Key, wallet)
	}
}

func (c *checker) startEntry(l leaf, e *entry, salt string) {
	c.entry = nil
	switch {
	case e == nil:
		c.find("entry %s is in the log, and has been removed from the book", l.Entry)
		return
	case e.firstPosting <= c.through:
		c.find("entry %s is in the log twice, or out of its order", l.Entry)
		return
	case l.Text != e.leaf(salt).Text() || l.FirstPosting != e.firstPosting:
		c.find("entry %s has been changed since it was logged", l.Entry)
	default:
		c.entry, c.due = e, e.wallets()
	}
	c.through = e.firstPosting
}

func (c *checker) endEntry() {
	for _, wallet := range c.due {
		c.find("the log hides entry %s from %s", c.entry.Key, wallet)
	}
	c.due = nil
}

// checkUnlogged finds the entries that were put in behind the end of the log, and warns if the log is far behind.
func (c *checker) checkUnlogged(ctx context.Context, tx pgx.Tx) error {
	_, through, err := readEnd(ctx, tx)
	if err != nil {
		return err
	}
	rows, _ := tx.Query(ctx, `
		WITH skipped AS MATERIALIZED (
			SELECT entry FROM ledger_postings WHERE id <= $1 EXCEPT SELECT entry FROM log_leaves WHERE wallet IS NULL)
		SELECT entry FROM skipped ORDER BY entry LIMIT $2`, through, maxFindings)
	var key string
	if _, err := pgx.ForEachRow(rows, []any{&key}, func() error {
		c.find("entry %s was put into the book behind the log, which does not have it", key)
		return nil
	}); err != nil {
		return err
	}
	signedThrough, err := loggedThrough(ctx, tx, c.Signed)
	if err != nil {
		return err
	}
	var waitingSince *time.Time
	var now time.Time
	if err := tx.QueryRow(ctx, `
		SELECT now(), min(booked_at) FROM (
			SELECT min(booked_at) AS booked_at FROM ledger_postings p WHERE id > $1 AND booked_at < now() - $2::interval
			GROUP BY entry HAVING `+firstPostingOf(`p.entry`)+` > $1) unsigned`,
		signedThrough, proof.MaxDelay).Scan(&now, &waitingSince); err != nil {
		return err
	}
	if waitingSince == nil && len(c.heads) > 0 {
		if signedAt := c.heads[0].SignedAt; !signedAt.IsZero() && now.Sub(signedAt) > proof.MaxDelay {
			waitingSince = &signedAt
		}
	}
	if waitingSince != nil {
		c.Warnings = append(c.Warnings, "the log stands still: no signed head covers what happened since "+
			waitingSince.UTC().Format(time.RFC3339))
	}
	return nil
}
