package spending

import (
	"strconv"
	"time"

	"github.com/wayfare-market/wayfare/marketplace/paging"
	"github.com/wayfare-market/wayfare/marketplace/sales"
	"github.com/wayfare-market/wayfare/web/internal/page"
)

func (p Pages) receipts(r *page.Request) (page.Answer, error) {
	found, err := p.Sales.Receipts(r.Context(), r.Wallet(), r.After(), paging.Limit)
	return page.Show("Receipts", receiptsPage(paging.Of(found, func(last sales.Receipt) string { return last.Cursor }),
		r.After()), err)
}

func (p Pages) downloadReceipts(r *page.Request) (page.Answer, error) {
	found, err := p.Sales.Receipts(r.Context(), r.Wallet(), r.After(), page.MaxRows)
	rows := [][]string{{"booked_at", "receipt", "kind", "skill", "amount_usdc", "transaction", "refunded"}}
	for _, receipt := range found {
		rows = append(rows, []string{
			receipt.At.UTC().Format(time.RFC3339), receipt.ID, receipt.Kind, receipt.Skill, receipt.Amount.Decimal(),
			receipt.Transaction, strconv.FormatBool(receipt.Refunded),
		})
	}
	return page.Download("receipts.csv", rows, err)
}
