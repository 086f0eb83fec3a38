package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/wayfare-market/wayfare/agent/resolve"
	"github.com/wayfare-market/wayfare/agent/teach"
	"github.com/wayfare-market/wayfare/dev/catalogue"
	"github.com/wayfare-market/wayfare/dev/demo/datasette"
	"github.com/wayfare-market/wayfare/internal/child"
	"github.com/wayfare-market/wayfare/internal/chromium"
	"github.com/wayfare-market/wayfare/internal/scratch"
	"github.com/wayfare-market/wayfare/marketplace/api"
)

// A demo is what is running, and what the earlier steps found.
type demo struct {
	narrator
	bin    string
	folder *scratch.Folder

	browser string
	site    *datasette.Server
	sandbox *child.Process
	urls    api.Sandbox

	operator           user
	contributor, buyer customer
	browsed            []teach.Browsed
	listing            api.Listing
	bought, repeated   resolve.Resolution
}

func (d *demo) start(ctx context.Context) (err error) {
	if d.browser, err = chromium.Install(ctx, d.out); err != nil {
		return err
	}
	d.say("The sandbox is PostgreSQL with pgvector, River, LiteSVM, an x402 facilitator and the MiniLM model.")
	if err := d.startSandbox(ctx); err != nil {
		return err
	}
	d.say("✓ The market is at %s, and its chain at %s.", d.urls.MarketURL, d.urls.RPCURL)
	if d.site, err = datasette.Start(ctx, d.folder.Path("datasette"), d.out); err != nil {
		return err
	}
	d.say("✓ Datasette is at %s, with an invented nursery's %d plants. It knows nothing of Wayfare.", d.site.URL,
		len(datasette.Plants()))
	return nil
}

func (d *demo) sandboxDir() string { return d.folder.Path("sandbox") }

func (d *demo) startSandbox(ctx context.Context) (err error) {
	d.operator = user{narrator: d.narrator, name: "operator", program: filepath.Join(d.bin, "wayfared")}
	args := []string{"sandbox", "--dir", d.sandboxDir(), "--listen", "127.0.0.1:0"}
	d.operator.echo(args)
	cmd := d.operator.command(args...)
	cmd.Stderr = &indenter{out: d.out}
	if d.sandbox, err = child.Start(cmd); err != nil {
		return fmt.Errorf("start the sandbox (`make build` makes the programs): %w", err)
	}
	d.urls, err = catalogue.AwaitSandbox(ctx, d.sandbox, d.sandboxDir())
	return err
}

// stay leaves everything running, and says what to try.
func (d *demo) stay(ctx context.Context, shelves []catalogue.Suite) error {
	d.heading("The market is running at %s", d.urls.MarketURL)
	d.say("Datasette is at %s", d.site.URL+datasette.TablePath)
	d.say("Try these in another terminal:\n")
	d.say(`export PATH=%s:"$PATH"`, shellLine(d.bin))
	d.say("export %s", shellLine("WAYFARE_MARKET="+d.urls.MarketURL, "WAYFARE_HOME="+d.folder.Path(d.buyer.name)))
	for _, command := range [][]string{
		{"wayfare", "resolve", buyerIntent, "--input", "word=" + suggestedWord},
		{"wayfare", "wallet"},
		{"wayfare", "browse", d.site.URL + datasette.TablePath, "--intent", "List the plants in one bed"},
		{"wayfared", "ledger", "balances", "--dir", d.sandboxDir()},
		{"wayfared", "audit", "--dir", d.sandboxDir()},
	} {
		d.say("%s", shellLine(command...))
	}
	if err := d.offerConsole(ctx); err != nil {
		return err
	}
	d.heading("Ctrl-C stops both, and removes their data.")
	if len(shelves) > 0 {
		defer d.stock(ctx, shelves)()
	}
	select {
	case <-ctx.Done():
		return nil
	case <-d.sandbox.Done():
		return errors.New("the sandbox ended by itself")
	case <-d.site.Done():
		return errors.New("the application ended by itself")
	}
}

func (d *demo) cleanUp() {
	if d.site != nil {
		d.site.Stop()
	}
	if d.sandbox != nil {
		d.sandbox.Stop()
	}
	d.folder.Remove()
	d.heading("Everything is stopped, and the demo's data is removed.")
}
