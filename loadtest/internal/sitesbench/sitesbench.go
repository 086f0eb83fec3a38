// Package sitesbench teaches Wayfare tasks on real applications, checks its answers to unseen inputs, and times it
// against hand-written HTTP and against a browser.
//
// Every timed answer is checked, on all three sides. A baseline that fails ends the run, since no ratio could be
// trusted.
package sitesbench

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/wayfare-market/wayfare/dev/apps"
	"github.com/wayfare-market/wayfare/internal/chromium"
	"github.com/wayfare-market/wayfare/internal/scratch"
	"github.com/wayfare-market/wayfare/loadtest/internal/apptasks"
	"github.com/wayfare-market/wayfare/loadtest/internal/delay"
	"github.com/wayfare-market/wayfare/loadtest/internal/rig"
)

const (
	oneWayDelay = 50 * time.Millisecond
	// directPairs is how many pairs of calls a round has on loopback, where they are short and vary much. With the
	// delay, one is enough.
	directPairs = 5
)

// Run measures every task, and fails if any answer was wrong.
func Run(ctx context.Context, args []string, out io.Writer) (Result, error) {
	flags := flag.NewFlagSet("sites", flag.ContinueOnError)
	only := flags.String("only", "", "measure only these, as `PRODUCT[/TASK],...`")
	rounds := flags.Int("rounds", 5, "how many times the browser does each task, with and without the delay")
	seed := flags.Uint64("seed", 1, "chooses the data and the account")
	program := flags.String("program", "", "the `wayfare` to measure (default: built from this checkout)")
	if err := flags.Parse(args); err != nil {
		return Result{}, err
	}
	if *rounds < 1 || flags.NArg() > 0 {
		return Result{}, errors.New("sites takes only flags, and -rounds must be at least 1")
	}
	b := bench{data: apps.NewData(*seed), rounds: *rounds, program: *program}
	suites, err := choose(apptasks.All(b.data), *only)
	if err != nil {
		return Result{}, err
	}
	if _, err := chromium.Install(ctx, os.Stderr); err != nil {
		return Result{}, err
	}
	if b.folder, err = scratch.New("loadtest"); err != nil {
		return Result{}, err
	}
	defer b.folder.Remove()
	if b.program == "" {
		if b.program, err = rig.BuildAgent(ctx, b.folder.Dir); err != nil {
			return Result{}, err
		}
	}
	var rows []*row
	for _, suite := range suites {
		measured, err := b.measure(ctx, suite)
		if err != nil {
			return Result{}, fmt.Errorf("%s: %w", suite.Product.Name, err)
		}
		rows = append(rows, measured...)
	}
	result := summarise(rows)
	if err := printTable(out, rows); err != nil || result.Wrong == 0 {
		return result, err
	}
	return result, fmt.Errorf("%d tasks had a wrong answer", result.Wrong)
}

// choose keeps the products and tasks that a comma-separated list names. An empty list names all.
func choose(suites []apptasks.Suite, list string) (chosen []apptasks.Suite, _ error) {
	if list == "" {
		return suites, nil
	}
	names := strings.Split(list, ",")
	var known []string
	for _, suite := range suites {
		product, tasks := suite.Product.Name, suite.Tasks
		known, suite.Tasks = append(known, product), nil
		for _, task := range tasks {
			name := product + "/" + task.Name
			if known = append(known, name); slices.Contains(names, product) || slices.Contains(names, name) {
				suite.Tasks = append(suite.Tasks, task)
			}
		}
		if len(suite.Tasks) > 0 {
			chosen = append(chosen, suite)
		}
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("-only: %q is none of %s", name, strings.Join(known, ", "))
		}
	}
	return chosen, nil
}

// A bench is what the measurements of all products share.
type bench struct {
	folder  *scratch.Folder
	program string
	data    apps.Data
	rounds  int
}

// measure uses three installations in turn, all at one origin: one to teach on, one to time on loopback and one to time
// behind the delay. So a skill can rely on no session or token of its recordings.
func (b bench) measure(ctx context.Context, suite apptasks.Suite) ([]*row, error) {
	port, err := apps.FreePort(ctx)
	if err != nil {
		return nil, err
	}
	s := &site{bench: b, suite: suite, port: port, origin: "http://" + apps.Address(port)}
	s.agent = agent{program: b.program, home: b.folder.Path(suite.Product.Name + "-home")}
	for _, task := range suite.Tasks {
		s.rows = append(s.rows, &row{name: suite.Product.Name + "/" + task.Name, task: task})
	}
	for _, phase := range []func(context.Context) error{s.teach, s.timeDirect, s.timeDelayed} {
		if err := phase(ctx); err != nil {
			return nil, err
		}
	}
	return s.rows, nil
}

// A site is one product while it is measured.
type site struct {
	bench
	suite  apptasks.Suite
	port   int
	origin string
	agent  agent
	rows   []*row
}

// start starts a new installation on a port, or on a free one if that is 0.
func (s *site) start(ctx context.Context, phase string, port int) (*apps.Installation, error) {
	name := s.suite.Product.Name
	fmt.Fprintf(os.Stderr, "%s: %s\n", name, phase)
	config := apps.Config{Dir: s.folder.Path(name + "-" + phase), Data: s.data, Port: port, PublicURL: s.origin}
	return s.suite.Product.Start(ctx, config, os.Stderr)
}

func (s *site) teach(ctx context.Context) error {
	app, err := s.start(ctx, "teaching", s.port)
	if err != nil {
		return err
	}
	defer app.Stop()
	if err := s.agent.saveLogin(ctx, s.origin, s.data); err != nil {
		return err
	}
	for _, r := range s.rows {
		r.skill, err = s.agent.teach(ctx, s.suite.Script(s.origin, r.task), r.task)
		if err := r.settle(ctx, err); err != nil {
			return err
		}
	}
	return nil
}

func (s *site) timeDirect(ctx context.Context) error {
	app, err := s.start(ctx, "direct", s.port)
	if err != nil {
		return err
	}
	defer app.Stop()
	return s.raceAll(ctx, app, directPairs, func(r *row) *times { return &r.direct })
}

func (s *site) timeDelayed(ctx context.Context) error {
	// The proxy takes the port first, so that the application cannot be given it as a free one.
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", apps.Address(s.port))
	if err != nil {
		return err
	}
	defer func() { _ = listener.Close() }()
	app, err := s.start(ctx, "delayed", 0)
	if err != nil {
		return err
	}
	defer app.Stop()
	stop := delay.Serve(listener, apps.Address(app.Port), oneWayDelay)
	defer stop()
	return s.raceAll(ctx, app, 1, func(r *row) *times { return &r.delayed })
}

// raceAll times each task that has been right so far, and puts the times where into says.
func (s *site) raceAll(ctx context.Context, app *apps.Installation, pairs int, into func(*row) *times) error {
	api, err := s.agent.serve(ctx)
	if err != nil {
		return err
	}
	defer api.stop()
	for _, r := range s.rows {
		if r.verdict != right {
			continue
		}
		contest := race{suite: s.suite, task: r.task, skill: r.skill, data: s.data, app: app, api: api}
		*into(r), err = contest.run(ctx, s.rounds, pairs)
		if err := r.settle(ctx, err); err != nil {
			return err
		}
	}
	return nil
}
