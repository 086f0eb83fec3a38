package ledger_test

import (
	"context"
	"errors"
	"fmt"

	"github.com/wayfare-market/wayfare/dev/example"
	"github.com/wayfare-market/wayfare/dev/testdb"
	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/ledger/usdc"
)

// An entry is posted once, however often it is tried, and nobody spends more than they are owed.
func Example() {
	t := new(example.T)
	defer t.End()
	ctx, db := context.Background(), testdb.New(t) // A pool on which migrations.Up has run.
	book := ledger.NewWriter(db)

	topUp := ledger.Entry{Key: "top-up:1", Kind: "top-up", Postings: []ledger.Posting{
		{From: "assets:treasury", To: "liabilities:balance:alice", Amount: usdc.Dollar},
	}}
	fmt.Println(book.Post(ctx, topUp, nil))
	fmt.Println(book.Post(ctx, topUp, nil))

	_, err := book.Post(ctx, ledger.Entry{Key: "sale:1", Kind: "sale", Postings: []ledger.Posting{
		{From: "liabilities:balance:alice", To: "revenue:search", Amount: 2 * usdc.Dollar},
	}}, nil)
	fmt.Println(errors.Is(err, ledger.ErrInsufficientFunds))
	fmt.Println(ledger.Balances(ctx, db, "assets:treasury", "liabilities:balance:alice"))
	// Output:
	// true <nil>
	// false <nil>
	// true
	// [$1.00 $1.00] <nil>
}
