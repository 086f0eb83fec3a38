package signerd

import (
	"slices"

	"github.com/wayfare-market/wayfare/custody"
	"github.com/wayfare-market/wayfare/custody/orders"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// changeKey retires the present key. The statement's own check then refuses an address with no key here, and one that
// the treasury has had before: a retired key may have been stolen.
func changeKey(statement *custody.Statement, order *orders.ChangeKey) error {
	treasury, err := statement.On(order.Network)
	if err != nil {
		return err
	}
	treasury.Address, treasury.Retired = order.Address, treasury.HotAddresses()
	return nil
}

// setCold keeps the present cold address among the former ones, since the book goes on counting what it holds.
func setCold(statement *custody.Statement, order *orders.SetCold) error {
	treasury, err := statement.On(order.Network)
	if err != nil {
		return err
	}
	former := slices.DeleteFunc(treasury.ColdAddresses(), func(a chain.Address) bool { return a == order.Address })
	treasury.Cold, treasury.FormerCold = order.Address, former
	return nil
}
