package main

import (
	"context"
	"encoding/json"
	"io"

	"github.com/wayfare-market/wayfare/marketplace/api"
)

// offerConsole prints a sign-in link for each role.
func (d *demo) offerConsole(ctx context.Context) error {
	backstage := *d
	backstage.narrator = narrator{io.Discard}
	owner, err := backstage.newCustomer(ctx, "owner", d.browser)
	if err != nil {
		return err
	}
	admin, err := backstage.newCustomer(ctx, "admin", d.browser)
	if err != nil {
		return err
	}
	if err := d.operator.run(ctx, &json.RawMessage{}, "admin", "grant", admin.opening.Address, "--reason",
		"The demo's admin.", "--operator", "demo", "--dir", d.sandboxDir()); err != nil {
		return err
	}
	d.heading("The console: each link signs in once, within ten minutes")
	var rows []string
	for _, c := range []customer{d.buyer, d.contributor, owner, admin} {
		var link api.ConsoleLink
		if err := c.run(ctx, &link, "console"); err != nil {
			return err
		}
		rows = append(rows, c.name+"\t"+link.URL)
	}
	d.table(rows...)
	d.say("For another, with NAME from that list: WAYFARE_HOME=%s wayfare console", d.folder.Path("NAME"))
	return nil
}
