package audit

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
)

// maxNamed bounds the entries that one check names, since one cause can spoil them all.
const maxNamed = 100

// checkEntries names each entry that lacks the shape of its kind, or the record behind it.
func (r *Report) checkEntries(ctx context.Context, tx pgx.Tx) error {
	kinds := map[string]bool{}
	named := 0
	for entry, err := range ledger.Entries(ctx, tx) {
		if err != nil {
			return err
		}
		s, known := shapes[entry.Kind]
		problem := fmt.Sprintf("is of the kind %q, which the market does not book", entry.Kind)
		if known {
			kinds[entry.Kind], problem = true, s.misfit(entry.Entry)
		}
		if problem != "" && named < maxNamed {
			named++
			r.find("entry %s %s", entry.Key, problem)
		}
	}
	for _, kind := range slices.Sorted(maps.Keys(kinds)) {
		if err := r.checkRecords(ctx, tx, kind); err != nil {
			return fmt.Errorf("check the records of %s entries: %w", kind, err)
		}
	}
	return nil
}

// misfit says how entry departs from the shape, or is empty.
func (s shape) misfit(entry ledger.Entry) string {
	if !strings.HasPrefix(entry.Key, s.cause.Prefix()) {
		return fmt.Sprintf("has a key that no %s has", entry.Kind)
	}
	for _, p := range entry.Postings {
		from, payer := familyOrAccount(p.From)
		to, payee := familyOrAccount(p.To)
		allows := func(m move) bool { return m.from == from && m.to == to && (!m.own || payer == payee) }
		if !slices.ContainsFunc(s.moves, allows) {
			return fmt.Sprintf("moves %s from %s to %s, which no %s does", p.Amount, p.From, p.To, entry.Kind)
		}
	}
	return ""
}

func familyOrAccount(account ledger.Account) (_ ledger.Account, wallet string) {
	if family, wallet, owned := accounts.FamilyOf(account); owned {
		return ledger.Account(family), wallet
	}
	return account, ""
}

func (r *Report) checkRecords(ctx context.Context, tx pgx.Tx, kind string) error {
	// Compiling the many small subqueries would take longer than running them.
	if _, err := tx.Exec(ctx, `SET LOCAL jit = off`); err != nil {
		return err
	}
	rows, _ := tx.Query(ctx, `
		WITH booked AS MATERIALIZED (
			SELECT key, substr(key, strpos(key, ':') + 1) COLLATE "default" AS subject, sum(amount) AS total,
				`+walletsIn(`from_account`)+` AS payers, `+walletsIn(`to_account`)+` AS payees
			FROM ledger_entries JOIN ledger_postings ON entry = key WHERE kind = $1 GROUP BY key
		), unfounded AS MATERIALIZED (
			SELECT key FROM booked WHERE (`+shapes[kind].record+`) IS NOT TRUE)
		SELECT key FROM unfounded ORDER BY key LIMIT $2`, pgx.QueryExecModeDescribeExec, kind, maxNamed)
	var key string
	_, err := pgx.ForEachRow(rows, []any{&key}, func() error {
		r.find("entry %s is no %s that the market's records bear out", key, kind)
		return nil
	})
	return err
}

// walletsIn is an SQL aggregate of the wallets whose accounts are in column.
func walletsIn(column string) string {
	owned := make([]string, len(accounts.Families))
	for i, family := range accounts.Families {
		owned[i] = isIn(column, family)
	}
	return `coalesce(array_agg(DISTINCT ` + walletOf(column) + `) FILTER (WHERE ` + strings.Join(owned, ` OR `) + `), '{}')`
}
