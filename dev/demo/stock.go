package main

import (
	"context"
	"io"
	"sync"

	"github.com/wayfare-market/wayfare/dev/catalogue"
)

// stock fills the market's shelves in the background, so that its user need not wait. stop ends the installations.
func (d *demo) stock(ctx context.Context, suites []catalogue.Suite) (stop func()) {
	d.heading("Meanwhile the catalogue is taught and published, one product after another")
	d.say("Each skill is on sale as soon as it is listed. Run one on your own installation with --site.")
	market := catalogue.Market{Bin: d.bin, Browser: d.browser, Dir: d.sandboxDir(), URL: d.urls.MarketURL}
	ctx, cancel := context.WithCancel(ctx)
	var stocking sync.WaitGroup
	stocking.Go(func() {
		// Keep has said which products were left out, and the market is of use without them.
		_ = market.Keep(ctx, suites, d.folder.Path("catalogue"), &indenter{out: d.out}, io.Discard)
	})
	return func() {
		cancel()
		stocking.Wait()
	}
}
