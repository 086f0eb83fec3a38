package admin

import (
	"errors"
	"strings"

	"github.com/wayfare-market/wayfare/custody/orders"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/web/internal/page"
	"github.com/wayfare-market/wayfare/web/internal/ui"
)

func (p Pages) orders(r *page.Request) (page.Answer, error) {
	found, err := p.Approvals.List(r.Context(), r.After())
	return page.Show("Orders", ordersPage(found), err)
}

func (p Pages) showOrder(r *page.Request) (page.Answer, error) {
	order, noOrder := p.Approvals.Order(r.Context(), r.Path("id"))
	log, noLog := p.logOf(r, r.Path("id"))
	return page.Show("Order", orderPage(order, log), errors.Join(noOrder, noLog))
}

func (p Pages) propose(r *page.Request) (page.Answer, error) {
	var values []string
	for _, action := range proposable {
		if string(action.Kind()) == r.Field("action") {
			for _, parameter := range orders.Parameters(action) {
				values = append(values, r.Field(strings.ToLower(parameter)))
			}
		}
	}
	order, err := p.Approvals.Propose(r.Context(), r.Field("action"), values, by(r))
	return opened(order, err)
}

// proposable are the actions that the list of orders has a form for. The others start from the payment or the transfer.
var proposable = []orders.Action{
	&orders.TakeRevenue{}, &orders.SetLimit{}, &orders.GrantAdmin{}, &orders.RevokeAdmin{}, &orders.SetCold{}, &orders.ChangeKey{},
}

var (
	actionLabels = map[orders.Kind]string{
		"take-revenue": "Take revenue", "set-limit": "Change a limit", "grant-admin": "Add an admin",
		"revoke-admin": "Remove an admin", "set-cold": "Set the cold address", "change-key": "Change the treasury's key",
	}
	parameterHints = map[string]string{
		"NAME": "Such as 2027-01. A name pays only once.", "AMOUNT": "In dollars.", "TO": "A wallet's address.",
	}
)

func parameterInput(parameter string) ui.Input {
	name := strings.ToLower(parameter)
	return ui.Input{
		Name: name, Label: parameter[:1] + name[1:], Hint: parameterHints[parameter], Required: true, Decimal: parameter == "AMOUNT",
	}
}

func limitNames() (names []string) {
	for _, limit := range orders.Limits {
		names = append(names, string(limit))
	}
	return names
}

// opened ends an action that has opened an order.
func opened(order api.Order, err error) (page.Answer, error) {
	return page.Done(ui.Path(ordersPath, order.ID), "This takes an order. Nothing happens until admins sign it.", err)
}
