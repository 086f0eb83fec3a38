// Package soak is the scenario that keeps one replica busy with a mix of paid
// and free requests, with the model loaded, and watches its memory and goroutines.
package soak

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/wayfare-market/wayfare/internal/scratch"
	"github.com/wayfare-market/wayfare/loadtest/internal/rig"
	"github.com/wayfare-market/wayfare/loadtest/internal/stock"
	"github.com/wayfare-market/wayfare/marketplace"
	"github.com/wayfare-market/wayfare/marketplace/search/embedding"
)

// slotTime is about a real cluster's.
const slotTime = 400 * time.Millisecond

type settings struct {
	length          time.Duration
	callers, routes int
	profile         string
}

func parse(args []string, out io.Writer) (s settings, _ error) {
	flags := flag.NewFlagSet("soak", flag.ContinueOnError)
	flags.SetOutput(out)
	flags.DurationVar(&s.length, "for", 4*time.Minute, "how long the load lasts")
	flags.IntVar(&s.callers, "callers", 32, "how many callers send one request after another")
	flags.IntVar(&s.routes, "routes", 10_000, "the size of the catalogue")
	flags.StringVar(&s.profile, "profile", "", "a `file` for 30 s of the replica's CPU profile")
	if err := flags.Parse(args); err != nil {
		return s, err
	}
	if flags.NArg() > 0 || s.length < time.Minute || s.callers < 1 || s.callers > 1000 || s.routes < 1 {
		return s, errors.New("soak takes only flags: -for of 1m or more, -callers from 1 to 1000, and -routes above 0")
	}
	return s, nil
}

// Run prints a table to out. If the replica fails the scenario, it returns both the Result and an error.
func Run(ctx context.Context, args []string, out io.Writer) (Result, error) {
	s, err := parse(args, out)
	if err != nil {
		return Result{}, err
	}
	folder, err := scratch.New("wayfare-soak")
	if err != nil {
		return Result{}, err
	}
	defer folder.Remove()
	config := rig.Config{
		Dir: folder.Dir, SlotTime: slotTime, Replicas: 1, Production: true, Flags: []string{"--model", "default", "--tick", "10s"},
	}
	if config.Program, err = rig.Build(ctx, folder.Dir); err != nil {
		return Result{}, err
	}
	running, err := rig.Start(ctx, config)
	if err != nil {
		return Result{}, err
	}
	defer running.Stop()
	if err := fill(ctx, running, s.routes); err != nil {
		return Result{}, err
	}
	r, err := measure(ctx, s, running, folder.Dir)
	if err != nil {
		return Result{}, err
	}
	if r.audit, err = running.Audit(ctx); err != nil {
		return Result{}, err
	}
	return r.result(), errors.Join(r.print(out), r.failure())
}

func fill(ctx context.Context, running *rig.Rig, routes int) error {
	db, err := marketplace.Connect(ctx, running.DatabaseURL)
	if err != nil {
		return err
	}
	defer db.Close()
	model, err := embedding.Open(ctx, embedding.Config{Progress: os.Stderr})
	if err != nil {
		return err
	}
	defer model.Close()
	skills, err := stock.Writer{Rand: rand.New(rand.NewPCG(1, 0))}.Skills(0, routes)
	if err != nil {
		return err
	}
	return (&stock.Stock{DB: db}).Load(ctx, model, skills)
}

func measure(ctx context.Context, s settings, running *rig.Rig, dir string) (r report, err error) {
	callers, err := newCallers(ctx, running, dir, s)
	defer closeAll(callers)
	if err != nil {
		return r, fmt.Errorf("set up the callers: %w", err)
	}
	r.settings, r.callers = s, callers
	end := time.Now().Add(s.length)
	group, ctx := errgroup.WithContext(ctx)
	for _, c := range callers {
		group.Go(func() error { return c.callUntil(ctx, end) })
	}
	private := "http://" + running.Replicas[0].MetricsAddress
	if s.profile != "" {
		group.Go(func() error { return saveProfile(ctx, private, s.profile) })
	}
	group.Go(func() (err error) {
		r.samples, err = watch(ctx, private, end)
		return err
	})
	err = group.Wait()
	return r, err
}
