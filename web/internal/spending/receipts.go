package spending

import (
	"strconv"
	"time"

	"github.com/wayfare-market/wayfare/marketplace/paging"
	"github.com/wayfare-market/wayfare/marketplace/sales"
	"github.com/wayfare-market/wayfare/web/internal/page"
)

func receipts(v *page.Visit) (page.Answer, error) {
	found, err := v.Sales.Receipts(v.Context(), v.Wallet(), v.After(), paging.Limit)
	return page.Show("Receipts", receiptsPage(paging.Of(found, func(last sales.Receipt) string { return last.Cursor }), v.After()), err)
}

func downloadReceipts(v *page.Visit) (page.Answer, error) {
	found, err := v.Sales.Receipts(v.Context(), v.Wallet(), v.After(), page.MaxRows)
	rows := [][]string{{"booked_at", "receipt", "kind", "skill", "amount_usdc", "transaction", "refunded"}}
	for _, r := range found {
		rows = append(rows, []string{r.At.UTC().Format(time.RFC3339), r.ID, r.Kind, r.Skill, r.Amount.Decimal(), r.Transaction, strconv.FormatBool(r.Refunded)})
	}
	return page.Download("receipts.csv", rows, err)
}
