// Package tamper edits the book of a test's own market as a database superuser could: with the triggers off, and with
// every hash and total that the database holds recomputed afterwards. Tests and load scenarios use it to show that
// the audit and `wayfare wallet verify` notice.
package tamper

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/wayfare-market/wayfare/custody"
	"github.com/wayfare-market/wayfare/custody/proof"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/booklog"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// A Scene is a market to edit. The victim's newest entry must be a search that it paid for from its balance, which
// must still hold a cent, and the log must be signed up to that entry.
type Scene struct {
	DB            *pgxpool.Pool
	Victim, Thief chain.Address
	// OldHead is a head from before the search, which the superuser kept. It may be the zero value.
	OldHead proof.SignedHead
}

// An Edit is one way to falsify the book.
type Edit struct {
	Name string
	// Finding is part of what the audit must say, and Failure part of what the victim's wallet must, if it last
	// verified just before the edit.
	Finding, Failure string
	Make             func(context.Context, Scene) error
}

// Edits lists them all.
var Edits = []Edit{
	{"an amount changed", "are not those that the signer signed", "differs from its log",
		func(ctx context.Context, s Scene) error {
			return s.rewrite(ctx, `UPDATE ledger_postings SET amount = amount + 10000 WHERE entry = @search`)
		}},
	{"money moved by rewriting an entry", "which no search does", "of this wallet",
		func(ctx context.Context, s Scene) error {
			return s.rewrite(ctx, `UPDATE ledger_postings SET amount = amount + 10000, to_account = @thief WHERE entry = @search`)
		}},
	{"money moved by a new entry", "which no refund does", "is no purchase or payout",
		func(ctx context.Context, s Scene) error {
			return s.edit(ctx, `
				INSERT INTO ledger_entries (key, kind, input_hash) VALUES ('refund:' || @fresh, 'refund', '');
				INSERT INTO ledger_postings (entry, from_account, to_account, amount)
				VALUES ('refund:' || @fresh, @victim, @thief, 10000)`)
		}},
	{"an entry put in behind the log", "behind the log", "differs from its log",
		func(ctx context.Context, s Scene) error {
			return s.edit(ctx, `
				INSERT INTO ledger_entries (key, kind, input_hash) VALUES ('purchase:' || @fresh, 'search', '');
				INSERT INTO ledger_postings (id, entry, from_account, to_account, amount) OVERRIDING SYSTEM VALUE
				SELECT least(min(id), 1) - 1, 'purchase:' || @fresh, @victim, 'revenue:search', 10000 FROM ledger_postings`)
		}},
	{"an entry removed", "the signer", "of this wallet",
		func(ctx context.Context, s Scene) error {
			return s.rewrite(ctx, `DELETE FROM ledger_postings WHERE entry = @search`)
		}},
	{"the log rebuilt under another key", "head is not signed by", "head is not signed by",
		func(ctx context.Context, s Scene) error {
			_, key, err := ed25519.GenerateKey(nil)
			if err != nil {
				return err
			}
			if err := s.edit(ctx, `DELETE FROM log_leaves`); err != nil {
				return err
			}
			return booklog.Extend(ctx, s.DB, forger(func(e proof.Extension) (proof.SignedHead, error) {
				return proof.Head{Size: e.Size, Root: e.Root, SignedAt: time.Now()}.Sign(custody.IdentityKey(key))
			}))
		}},
	{"the log cut short", "the signer", "and now has",
		func(ctx context.Context, s Scene) error {
			return s.edit(ctx, `
				DELETE FROM log_leaves WHERE index >= @old_size;
				UPDATE log_head SET text = @old_text, signature = @old_signature, size = @old_size`)
		}},
	{"a wallet's newest entry hidden", "has been removed from the book", "the market now admits to",
		func(ctx context.Context, s Scene) error {
			// The tree stays whole, so the signer and every other wallet go on as before.
			return s.edit(ctx, `
				DELETE FROM ledger_postings WHERE entry = @search;
				UPDATE log_leaves SET wallet = @fresh WHERE entry = @search AND wallet IS NOT NULL`)
		}},
}

// CoverUp is SQL that recomputes all that the ledger derives from its postings.
const CoverUp = `;
	DELETE FROM ledger_entries WHERE key NOT IN (SELECT entry FROM ledger_postings);
	UPDATE ledger_entries SET input_hash = sha256(convert_to(kind || (
		SELECT string_agg(E'\n' || from_account || ' ' || to_account || ' ' || amount, '' ORDER BY id)
		FROM ledger_postings WHERE entry = key), 'UTF8'));
	DELETE FROM ledger_balances;
	INSERT INTO ledger_balances SELECT account, sum(credit) FROM ledger_sides WHERE account LIKE 'liabilities:%' GROUP BY 1;
	DELETE FROM ledger_days;
	DELETE FROM ledger_flows;
	UPDATE ledger_checkpoint SET through = (SELECT least(min(id), 1) - 1 FROM ledger_postings)`

// Head returns the head that the database holds now, for a later Scene's OldHead.
func Head(ctx context.Context, db *pgxpool.Pool) (head proof.SignedHead, _ error) {
	err := db.QueryRow(ctx, `SELECT text, signature FROM log_head`).Scan(&head.Text, &head.Signature)
	return head, err
}

// edit runs sql and the cover-up in one transaction.
func (s Scene) edit(ctx context.Context, sql string) error {
	victim := string(accounts.Balance.Of(s.Victim))
	var search string
	if err := s.DB.QueryRow(ctx, `
		SELECT entry FROM log_leaves JOIN ledger_entries ON key = entry
		WHERE wallet = $1 AND kind = 'search' ORDER BY sequence DESC LIMIT 1`, s.Victim.String()).Scan(&search); err != nil {
		return fmt.Errorf("find a search of the victim's in the log: %w", err)
	}
	old, err := s.OldHead.Unchecked()
	if err != nil {
		return err
	}
	_, err = s.DB.Exec(ctx, `
		SET LOCAL session_replication_role = replica;
		LOCK log_head, ledger_checkpoint, ledger_entries, ledger_postings, ledger_balances IN EXCLUSIVE MODE;`+sql+CoverUp,
		pgx.QueryExecModeSimpleProtocol, pgx.NamedArgs{
			"search": search, "victim": victim, "thief": string(accounts.Balance.Of(s.Thief)), "fresh": rand.Text(),
			"old_size": old.Size, "old_text": s.OldHead.Text, "old_signature": s.OldHead.Signature,
		})
	return err
}

// rewrite edits the victim's search, and then logs the book again from there on. Only the head stays as it was.
func (s Scene) rewrite(ctx context.Context, sql string) error {
	const cut = `; DELETE FROM log_leaves WHERE index >= (SELECT min(index) FROM log_leaves WHERE entry = @search)`
	if err := s.edit(ctx, sql+cut); err != nil {
		return err
	}
	errNoKey := errors.New("a superuser cannot sign")
	refuse := func(proof.Extension) (proof.SignedHead, error) { return proof.SignedHead{}, errNoKey }
	err := booklog.Extend(ctx, s.DB, forger(refuse))
	if errors.Is(err, errNoKey) {
		return nil
	}
	return err
}

// A forger stands in for the signer, and remembers nothing.
type forger func(proof.Extension) (proof.SignedHead, error)

func (forger) LastHead(context.Context) (proof.SignedHead, error) { return proof.SignedHead{}, nil }

func (f forger) SignHead(_ context.Context, e proof.Extension) (proof.SignedHead, error) { return f(e) }
