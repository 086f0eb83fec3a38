// Command stock teaches the catalogue's skills, proves them and publishes them to a running sandbox. It then keeps
// their proving grounds running until Ctrl-C.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/wayfare-market/wayfare/dev/catalogue"
	"github.com/wayfare-market/wayfare/internal/chromium"
	"github.com/wayfare-market/wayfare/internal/scratch"
)

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "stock:", err)
		os.Exit(1)
	}
}

func run() error {
	bin := flag.String("bin", "bin", "the `folder` that holds wayfare and wayfared")
	dir := flag.String("dir", "wayfare-sandbox", "the `folder` of the running sandbox")
	only := flag.String("only", "", "stock only these, as `PRODUCT[/SCRIPT],...`")
	if flag.Parse(); flag.NArg() > 0 {
		return errors.New("it takes only flags")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	suites, err := catalogue.Load(*only)
	if err != nil {
		return err
	}
	urls, err := catalogue.ReadSandbox(*dir)
	if err != nil {
		return err
	}
	market := catalogue.Market{Dir: *dir, URL: urls.MarketURL}
	if market.Bin, err = filepath.Abs(*bin); err != nil {
		return err
	}
	if market.Browser, err = chromium.Install(ctx, os.Stderr); err != nil {
		return err
	}
	folder, err := scratch.New("wayfare-stock")
	if err != nil {
		return err
	}
	defer folder.Remove()
	return market.Keep(ctx, suites, folder.Dir, os.Stdout, os.Stderr)
}
