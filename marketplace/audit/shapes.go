package audit

import (
	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
)

// A shape is what every entry of one kind looks like. The log proves that an entry was not changed after it was
// booked; its shape shows that the market's own code could have booked it.
type shape struct {
	cause accounts.Cause
	// moves are the only postings that the entry may have.
	moves []move
	// record is an SQL condition which holds if the rows outside the ledger bear the entry out. It can use
	//   subject: the entry's key after its cause
	//   total:   the sum of its postings
	//   payers:  the wallets whose accounts it debits, as an array, and payees: those that it credits
	// and the SQL at the end of this file, which reads its postings.
	record string
}

// A move is a posting between two accounts, where a family stands for any wallet's account in it.
type move struct {
	from, to ledger.Account
	// own means that both accounts must be the same wallet's.
	own bool
}

type accountOrFamily interface {
	ledger.Account | accounts.Family
}

func moves[From, To accountOrFamily](from From, to To) move {
	return move{from: ledger.Account(from), to: ledger.Account(to)}
}

func movesOwn(from, to accounts.Family) move {
	return move{from: ledger.Account(from), to: ledger.Account(to), own: true}
}

// shapes has every kind of entry that the market books, or ever did. The audit names an entry of any other kind.
var shapes = map[string]shape{
	"payment": {accounts.Payment, []move{
		moves(accounts.Treasury, accounts.Undelivered), moves(accounts.Treasury, accounts.NetworkCharges),
	}, `
		EXISTS (SELECT FROM payments WHERE id = subject AND signature IS NOT NULL AND amount = total AND payees = ARRAY[payer])`},

	"top-up":           purchase(`true`, own(accounts.Balance)),
	"credited-payment": purchase(`true`, own(accounts.Balance)),
	"search":           purchase(`true`, to(accounts.SearchRevenue)),
	"install": purchase(`
		EXISTS (SELECT FROM sales WHERE id = subject AND payers = ARRAY[buyer] AND price = `+price+`)
		AND `+creditsIn(accounts.Held)+` = `+sharesOfSale,
		to(accounts.Held), to(accounts.InstallRevenue), to(accounts.Reserve)),
	"site-fee": purchase(`
		EXISTS (SELECT FROM site_fees WHERE purchase = subject AND payers = ARRAY[payer] AND amount = `+price+`
			AND `+creditsIn(accounts.Earnings)+` = ARRAY[payee || ' ' || amount])`,
		to(accounts.Earnings)),
	"bounty": purchase(`EXISTS (SELECT FROM bounties WHERE id = subject AND payers = ARRAY[requester] AND fee = `+price+`)`,
		own(accounts.Escrow)),
	"rejection": purchase(`EXISTS (SELECT FROM bounties WHERE requester = payers[1] AND rejected AND rejection_fee = `+price+`)`,
		own(accounts.Escrow)),
	"stake": purchase(`true`, own(accounts.Stake)),

	"release": {accounts.Release, []move{movesOwn(accounts.Held, accounts.Earnings)}, `
		EXISTS (SELECT FROM sales WHERE id = subject AND state = 'released')
		AND ` + creditsIn(accounts.Earnings) + ` = ` + sharesOfSale},
	"refund": {accounts.Refund, []move{
		moves(accounts.Held, accounts.Balance), moves(accounts.SearchRevenue, accounts.Balance),
		moves(accounts.InstallRevenue, accounts.Balance), moves(accounts.Reserve, accounts.Balance),
		moves(accounts.Drawings, accounts.Balance),
	}, `
		(SELECT ARRAY[min(` + walletOf(`from_account`) + `)] = payees AND sum(amount) = total
			FROM ledger_postings p JOIN ledger_entries bought ON bought.key = p.entry
			WHERE bought.key = 'purchase:' || subject AND bought.kind IN ('search', 'install', 'site-fee')
				AND NOT ` + isIn(`from_account`, accounts.Earnings) + `)
		AND NOT EXISTS (SELECT FROM sales WHERE id = subject AND NOT repaid)`},

	"bounty-payment": bountyClose("paid", accounts.Earnings, "worker"),
	"bounty-refund":  bountyClose("refunded", accounts.Balance, "requester"),
	"unstake":        {accounts.Unstake, []move{movesOwn(accounts.Stake, accounts.Balance)}, `true`},
	"slash": {accounts.Slash, []move{moves(accounts.Stake, accounts.Reserve)}, `
		EXISTS (SELECT FROM verdicts WHERE validator = payers[1] AND bounty || ':' || validator = subject AND slashed = total)`},

	"payout-request": {accounts.Payout, []move{
		moves(accounts.Balance, accounts.PayoutsInFlight), moves(accounts.Earnings, accounts.PayoutsInFlight),
		moves(accounts.Drawings, accounts.PayoutsInFlight),
	}, `EXISTS (SELECT FROM payouts WHERE id = subject AND amount = total AND payers <@ ARRAY[wallet])`},
	"payout-return": {accounts.PayoutReturn, []move{
		moves(accounts.PayoutsInFlight, accounts.Balance), moves(accounts.PayoutsInFlight, accounts.Earnings),
		moves(accounts.PayoutsInFlight, accounts.Drawings),
	}, `
		EXISTS (SELECT FROM payouts WHERE id = subject AND state = 'returned' AND amount = total)
		AND NOT EXISTS (
			SELECT FROM ledger_sides WHERE entry IN (booked.key, 'payout:' || subject) GROUP BY account HAVING sum(credit) <> 0)`},
	"payout": {accounts.Batch, []move{
		moves(accounts.PayoutsInFlight, accounts.Treasury), moves(accounts.PayoutsInFlight, accounts.PayoutCharges),
	}, `
		EXISTS (SELECT FROM payout_batches WHERE signature = subject AND state = 'paid'
			AND amount = ` + credit(accounts.Treasury) + `)`},

	"deposit": {accounts.Deposit, []move{
		moves(accounts.Treasury, accounts.Suspense), moves(accounts.Treasury, accounts.Balance), toCold,
	}, `EXISTS (SELECT FROM stray_transfers WHERE signature = subject AND amount > 0 AND ` + isTheStray + `)`},
	"stray-deposit": {accounts.Stray, []move{
		moves(accounts.Suspense, accounts.Balance), moves(accounts.Suspense, accounts.Drawings),
	}, `EXISTS (SELECT FROM stray_transfers WHERE signature = subject AND resolved AND amount = total)`},
	"stray-loss": {accounts.Stray, []move{
		moves(accounts.Balance, accounts.Treasury), moves(accounts.Earnings, accounts.Treasury),
		moves(accounts.Drawings, accounts.Treasury), moves(accounts.WrittenOff, accounts.Treasury), fromCold,
	}, `EXISTS (SELECT FROM stray_transfers WHERE signature = subject AND resolved AND amount < 0 AND ` + isTheStray + `)`},
	"sweep": {accounts.ColdTransfer, []move{toCold}, `
		EXISTS (SELECT FROM cold_transfers WHERE signature = subject AND amount = total)`},
	"refill": {accounts.ColdTransfer, []move{fromCold}, `
		EXISTS (SELECT FROM cold_transfers WHERE signature = subject AND amount = -total)`},
}

var (
	// An asset grows with postings from it.
	toCold, fromCold = moves(accounts.Cold, accounts.Treasury), moves(accounts.Treasury, accounts.Cold)
	// isTheStray compares the entry with a row of stray_transfers.
	isTheStray = `cold_amount = -` + credit(accounts.Cold) + ` AND amount - cold_amount = -` + credit(accounts.Treasury)
)

// to is a share of a price that may go to account. purchase says where it may come from.
func to[To accountOrFamily](account To) move { return move{to: ledger.Account(account)} }

// own is a share of a price that stays with its buyer.
func own(family accounts.Family) move { return move{to: ledger.Account(family), own: true} }

// purchase is the shape of a sale. It has one buyer, who pays with a transfer or from a balance that its own earnings
// may first fill.
func purchase(record string, shares ...move) shape {
	s := shape{cause: accounts.Purchase, moves: []move{movesOwn(accounts.Earnings, accounts.Balance)}, record: `
		cardinality(payers) = 1
		AND ` + debitsIn(accounts.Undelivered) + ` = ARRAY(
			SELECT payer || ' ' || paid.amount FROM payments, ledger_postings paid
			WHERE payments.id = subject AND state IN ('delivered', 'credited')
				AND entry = 'payment:' || subject AND ` + isIn(`to_account`, accounts.Undelivered) + `)
		AND ` + record}
	for _, share := range shares {
		for _, source := range []accounts.Family{accounts.Undelivered, accounts.Balance} {
			share.from = ledger.Account(source)
			s.moves = append(s.moves, share)
		}
	}
	return s
}

// bountyClose is the shape that empties a bounty's escrow. The fee goes to the wallet in the column winner, and the
// reserve, or a validator with a verdict, gets at most the rejection fee.
func bountyClose(state string, family accounts.Family, winner string) shape {
	return shape{accounts.BountyClose, []move{
		moves(accounts.Escrow, family), moves(accounts.Escrow, accounts.Earnings), moves(accounts.Escrow, accounts.Reserve),
	}, `
		EXISTS (SELECT FROM bounties b WHERE b.id = subject AND state = '` + state + `' AND payers = ARRAY[requester]
			AND total = fee + CASE WHEN rejected THEN rejection_fee ELSE 0 END
			AND NOT EXISTS (
				SELECT FROM ledger_postings WHERE entry = booked.key AND to_account <> '` + string(family) + `:' || ` + winner + `
				GROUP BY to_account HAVING sum(amount) > rejection_fee OR to_account <> '` + string(accounts.Reserve) + `'
					AND NOT EXISTS (
						SELECT FROM verdicts WHERE bounty = b.id AND works IS NOT NULL
							AND validator = ` + walletOf(`to_account`) + `)))`}
}

var (
	// price is what a purchase cost, which leaves out the earnings that were moved to the balance to pay it.
	price = `(
		SELECT sum(amount) FROM ledger_postings WHERE entry = booked.key AND NOT ` + isIn(`from_account`, accounts.Earnings) + `)`
	// sharesOfSale has the form of creditsIn.
	sharesOfSale = `ARRAY(
		SELECT wallet || ' ' || sum(amount) FROM sale_shares WHERE sale = subject GROUP BY wallet ORDER BY wallet COLLATE "C")`
)

// credit is SQL for what the entry adds to account, less what it takes.
func credit(account ledger.Account) string {
	return `(SELECT coalesce(sum(credit), 0) FROM ledger_sides WHERE entry = booked.key AND account = '` + string(account) + `')`
}

// creditsIn is SQL for an array of "WALLET AMOUNT", with what the entry posts to each account of family.
func creditsIn(family accounts.Family) string { return postedIn(`to_account`, family) }

// debitsIn is the same for what it posts from them.
func debitsIn(family accounts.Family) string { return postedIn(`from_account`, family) }

func postedIn(column string, family accounts.Family) string {
	return `ARRAY(
		SELECT ` + walletOf(column) + ` || ' ' || sum(amount) FROM ledger_postings
		WHERE entry = booked.key AND ` + isIn(column, family) + ` GROUP BY ` + column + ` ORDER BY ` + column + `)`
}

func isIn(column string, family accounts.Family) string {
	return `starts_with(` + column + `, '` + string(family) + `:')`
}

func walletOf(column string) string { return `(split_part(` + column + `, ':', -1) COLLATE "default")` }
