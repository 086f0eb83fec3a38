// Command demo runs Wayfare's whole loop on a real application, and narrates it.
//
// It does Wayfare's part through the two shipped programs alone, and says
// nothing that it has not checked: a claim that does not hold ends it with an error.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/wayfare-market/wayfare/dev/catalogue"
	"github.com/wayfare-market/wayfare/internal/scratch"
)

const exitInterrupted = 130

func main() {
	bin := flag.String("bin", "bin", "the `folder` that holds wayfare and wayfared")
	keep := flag.Bool("keep", false, "leave the sandbox and the application running until Ctrl-C")
	stock := flag.Bool("stock", false, "with -keep, then stock the market with the catalogue")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	err := run(ctx, *bin, *keep, *stock, os.Stdout)
	interrupted := ctx.Err() != nil
	stop()
	switch {
	case err == nil:
	case interrupted:
		os.Exit(exitInterrupted)
	default:
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, bin string, keep, stock bool, out io.Writer) error {
	bin, err := filepath.Abs(bin)
	if err != nil {
		return err
	}
	var shelves []catalogue.Suite
	if stock {
		if shelves, err = catalogue.Load(""); err != nil {
			return err
		}
	}
	folder, err := scratch.New("wayfare-demo")
	if err != nil {
		return fmt.Errorf("make the demo's folder: %w", err)
	}
	d := &demo{narrator: narrator{out}, bin: bin, folder: folder}
	defer d.cleanUp()

	for i, step := range []struct {
		title string
		run   func(context.Context) error
	}{
		{"Start a market, and somebody else's web application", d.start},
		{"A contributor does a search in the browser, and sells the route", d.contribute},
		{"A stranger buys it, and gets an answer with no browser", d.buy},
		{"The same call again is free", d.callAgain},
		{"The money is split, paid out and audited", d.followMoney},
		{"What was measured", d.compare},
	} {
		d.heading("%d. %s", i+1, step.title)
		if err := step.run(ctx); err != nil {
			return fmt.Errorf("step %d: %w", i+1, err)
		}
	}
	if keep {
		return d.stay(ctx, shelves)
	}
	return nil
}
