package admin

import (
	"context"
	"errors"
	"time"

	"github.com/wayfare-market/wayfare/marketplace/costs"
	"github.com/wayfare-market/wayfare/web/internal/page"
	"github.com/wayfare-market/wayfare/web/internal/ui"
)

const marginsPath = "/admin/margins"

// Costs sets what transactions cost against what was charged for them.
type Costs interface {
	Margins(ctx context.Context, since time.Time) (costs.Margins, error)
}

func (p Pages) margins(r *page.Request) (page.Answer, error) {
	day, noDay := p.Costs.Margins(r.Context(), p.Now().Add(-24*time.Hour))
	month, noMonth := p.Costs.Margins(r.Context(), ui.FirstDay(p.Now()))
	return page.Show("Margins", marginsPage(day, month), errors.Join(noDay, noMonth))
}
