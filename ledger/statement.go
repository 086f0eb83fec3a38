package ledger

import (
	"context"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/ledger/usdc"
)

// MaxPageLines is the most lines that a page of a statement can have.
const MaxPageLines = 10_000

// ErrBadCursor means that a cursor did not come from a statement of that account.
var ErrBadCursor = errors.New("the cursor is not from a statement of this account")

// A Line is a posting as one of its accounts sees it.
type Line struct {
	Key      string    `json:"key"`
	Kind     string    `json:"kind"`
	BookedAt time.Time `json:"booked_at"`
	// Other is the account on the other side.
	Other Account `json:"other"`
	// Amount is how much the balance grew, and Balance is the balance afterwards.
	Amount  usdc.Amount `json:"amount"`
	Balance usdc.Amount `json:"balance"`
}

// A Page is part of a statement, newest line first.
type Page struct {
	Lines []Line `json:"lines"`
	// Next is the cursor for older lines, and is empty on the last page.
	Next string `json:"next"`
}

// Statement returns up to limit of account's postings, starting at the newest if cursor is empty. Following the cursors
// yields, exactly once, every posting that was committed before the first page was read.
func Statement(ctx context.Context, db Querier, account Account, cursor string, limit int) (Page, error) {
	if err := account.Validate(); err != nil {
		return Page{}, err
	}
	if limit < 1 || limit > MaxPageLines {
		return Page{}, fmt.Errorf("a page has 1 to %d lines, not %d", MaxPageLines, limit)
	}
	at, err := parsePosition(account, cursor)
	if err != nil {
		return Page{}, err
	}
	// The query compares (account, id) as a row, which keeps the planner on the account's own indexes.
	rows, _ := db.Query(ctx, `
		SELECT p.id, p.entry, coalesce((SELECT kind FROM ledger_entries WHERE key = p.entry), ''), p.booked_at, p.other, p.credit,
			(SELECT through FROM ledger_checkpoint),
			CASE WHEN $4 THEN $5::bigint ELSE (
				SELECT `+creditNow+`
					- (SELECT coalesce(sum(amount), 0) FROM ledger_postings
						WHERE to_account = $1 AND id >= $2::bigint AND `+upToNewest+`)
					+ (SELECT coalesce(sum(amount), 0) FROM ledger_postings
						WHERE from_account = $1 AND id >= $2::bigint AND `+upToNewest+`)
				FROM (SELECT $1::text) a (account))::bigint END
		FROM (
			(SELECT id, entry, booked_at, from_account AS other, amount AS credit FROM ledger_postings
			WHERE (to_account, id) < ($1::text, $2::bigint) AND to_account >= $1 ORDER BY to_account DESC, id DESC LIMIT $3)
			UNION ALL
			(SELECT id, entry, booked_at, to_account, -amount FROM ledger_postings
			WHERE (from_account, id) < ($1, $2) AND from_account >= $1 ORDER BY from_account DESC, id DESC LIMIT $3)
			ORDER BY id DESC LIMIT $3
		) p ORDER BY p.id DESC`, account, at.Before, limit+1, at.Final, at.Credit)
	page := Page{Lines: []Line{}}
	var line Line
	var id, checkpoint int64
	var credit, newest usdc.Amount
	_, err = pgx.ForEachRow(rows, []any{
		&id, &line.Key, &line.Kind, &line.BookedAt, &line.Other, &credit, &checkpoint, &newest,
	}, func() error {
		switch len(page.Lines) {
		case limit:
			page.Next = at.cursor(account)
			return nil
		case 0:
			at.Credit = newest
		}
		line.Amount, line.Balance = account.balance(credit), account.balance(at.Credit)
		page.Lines = append(page.Lines, line)
		at = position{Before: id, Credit: at.Credit - credit, Final: id <= checkpoint}
		return nil
	})
	if err != nil {
		return Page{}, fmt.Errorf("read the statement of %s: %w", account, err)
	}
	return page, nil
}

// A position is what a cursor holds.
type position struct {
	// Credit is the account's credits less debits, over the postings with ids below Before.
	Before int64
	Credit usdc.Amount
	// Final is set once the position is below the checkpoint, where no slow commit can change Credit. The next page can
	// then trust Credit and need not add it up again, so the last page of a long statement is as quick as the first.
	Final bool
}

// cursor encodes p with a checksum, which catches a typing mistake or another account's cursor. The checksum is not a
// signature, and does not stop forgery.
func (p position) cursor(account Account) string {
	data, _ := binary.Append(nil, binary.BigEndian, p) // It fails only on a type of no fixed size.
	sum := crc32.ChecksumIEEE(append([]byte(account), data...))
	return base64.RawURLEncoding.EncodeToString(binary.BigEndian.AppendUint32(data, sum))
}

func parsePosition(account Account, cursor string) (p position, err error) {
	if cursor == "" {
		return position{Before: math.MaxInt64}, nil
	}
	data, err := base64.RawURLEncoding.DecodeString(cursor)
	if err == nil {
		_, err = binary.Decode(data, binary.BigEndian, &p)
	}
	if err != nil || p.cursor(account) != cursor {
		return p, ErrBadCursor
	}
	return p, nil
}
