// Command setup installs everything that the tests and the demo need, so that no
// test waits for a download. What is already there is left alone.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/wayfare-market/wayfare/dev/demo/datasette"
	"github.com/wayfare-market/wayfare/dev/testvault"
	"github.com/wayfare-market/wayfare/internal/chromium"
	"github.com/wayfare-market/wayfare/internal/provision"
	"github.com/wayfare-market/wayfare/marketplace/search/embedding"
	"github.com/wayfare-market/wayfare/sandbox/chain"
	"github.com/wayfare-market/wayfare/sandbox/postgres"
)

func main() {
	modelOnly := flag.Bool("model-only", false, "install only the embedding model, which is all that `wayfared serve` needs")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := install(ctx, os.Stderr, *modelOnly)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "setup:", err)
		os.Exit(1)
	}
}

func install(ctx context.Context, progress io.Writer, modelOnly bool) error {
	cache, err := provision.Cache()
	if err != nil {
		return err
	}
	model, err := embedding.Open(ctx, embedding.Config{Progress: progress})
	if err != nil {
		return err
	}
	model.Close()
	if modelOnly {
		return nil
	}
	if _, err := postgres.Install(ctx, progress); err != nil {
		return err
	}
	if err := chain.Install(ctx, progress); err != nil {
		return err
	}
	browser, err := chromium.Install(ctx, progress)
	if err != nil {
		return err
	}
	if err := datasette.Install(ctx, progress); err != nil {
		return err
	}
	if _, err := testvault.Install(ctx, progress); err != nil {
		return err
	}
	fmt.Fprintf(progress, "Set-up is complete, in %s. The browser is %s.\n", cache, browser)
	return nil
}
