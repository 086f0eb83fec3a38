// Package agentbench does the same tasks on real applications through Wayfare's MCP server and through Playwright's,
// and compares what each returns.
//
// A task is written once. Its clients are given a start page, and otherwise act only on what their server returned.
// Every answer and every write is checked, on both sides, and a task that is wrong or unfinished fails the scenario.
package agentbench

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/wayfare-market/wayfare/dev/apps"
	"github.com/wayfare-market/wayfare/internal/chromium"
	"github.com/wayfare-market/wayfare/internal/scratch"
	"github.com/wayfare-market/wayfare/loadtest/internal/apptasks"
	"github.com/wayfare-market/wayfare/loadtest/internal/rig"
)

const (
	// repeats is how often a task is done again, each time with other inputs.
	repeats         = 2
	jobTimeout      = 3 * time.Minute
	patienceSeconds = 15
)

// An agent does jobs through one server, and returns their answers.
type agent interface {
	first(context.Context, job) (string, error)
	repeat(context.Context, job) (string, error)
	// hasSkillFor reports whether the task can be repeated without a browser.
	hasSkillFor(task) bool
	listTools(context.Context) error
	measure(work func() error) (cost, error)
	stop()
}

// A setting is what one server works with. Each has installations of its own, so that neither sees the other's writes.
type setting struct {
	dir, workspace    string
	program, chromium string
	apps              installations
	trace             io.Writer
	brief             bool
}

// installations are running applications, by their product's name.
type installations map[string]installation

type installation struct {
	*apps.Installation
	// client is signed in, and is only for seeding and checking.
	client *apps.Client
}

// Run measures every task through both servers.
func Run(ctx context.Context, args []string, out io.Writer) (Result, error) {
	flags := flag.NewFlagSet("agent", flag.ContinueOnError)
	only := flags.String("only", "", "do only these, as `PRODUCT[/TASK],...`")
	seed := flags.Uint64("seed", 1, "chooses the data and the account")
	program := flags.String("program", "", "the `wayfare` to measure (default: built from this checkout)")
	brief := flags.Bool("brief", true, "keep brief in the arguments that Wayfare hands back for a repeat")
	verbose := flags.Bool("v", false, "print each call and its reply on standard error")
	if err := flags.Parse(args); err != nil {
		return Result{}, err
	}
	if flags.NArg() > 0 {
		return Result{}, errors.New("agent takes only flags")
	}
	data := apps.NewData(*seed)
	tasks, err := choose(catalogue{data}.all(), *only)
	if err != nil {
		return Result{}, err
	}
	s := setting{program: *program, trace: io.Discard, brief: *brief}
	if *verbose {
		s.trace = os.Stderr
	}
	if s.chromium, err = chromium.Install(ctx, os.Stderr); err != nil {
		return Result{}, err
	}
	folder, err := scratch.New("loadtest")
	if err != nil {
		return Result{}, err
	}
	defer folder.Remove()
	if s.program == "" {
		if s.program, err = rig.BuildAgent(ctx, folder.Dir); err != nil {
			return Result{}, err
		}
	}
	r := report{tasks: tasks, playwright: side{name: "playwright"}, wayfare: side{name: "wayfare"}}
	if err := r.playwright.measure(ctx, startPlaywright, s.in(folder.Path("theirs")), data, tasks); err != nil {
		return Result{}, fmt.Errorf("playwright: %w", err)
	}
	if err := r.wayfare.measure(ctx, startWayfare, s.in(folder.Path("ours")), data, tasks); err != nil {
		return Result{}, fmt.Errorf("wayfare: %w", err)
	}
	return r.result(), errors.Join(r.print(out), r.failures())
}

func (s setting) in(dir string) setting {
	s.dir, s.workspace, s.apps = dir, filepath.Join(dir, "workspace"), installations{}
	return s
}

// choose keeps the tasks that a comma-separated list names, or whose product it names. An empty list names all.
func choose(tasks []task, list string) ([]task, error) {
	if list == "" {
		return tasks, nil
	}
	chosen := map[string]bool{}
	for name := range strings.SplitSeq(list, ",") {
		var known []string
		found := false
		for _, t := range tasks {
			known = append(known, t.name)
			if t.name == name || strings.HasPrefix(t.name, name+"/") {
				chosen[t.name], found = true, true
			}
		}
		if !found {
			return nil, fmt.Errorf("-only: %q is none of %s", name, strings.Join(known, ", "))
		}
	}
	return slices.DeleteFunc(tasks, func(t task) bool { return !chosen[t.name] }), nil
}

// A side is what was measured of one server.
type side struct {
	name     string
	toolList cost
	// outcomes has one for each task.
	outcomes []outcome
}

type outcome struct {
	// repeated is the sum of all repeats.
	first, repeated cost
	failure         error
	hasSkill        bool
}

func (m *side) measure(ctx context.Context, start func(context.Context, setting) (agent, error), s setting, data apps.Data, tasks []task) error {
	if err := os.MkdirAll(s.workspace, 0o700); err != nil {
		return err
	}
	defer s.apps.stop()
	for _, t := range tasks {
		for _, p := range t.parts {
			if err := s.apps.start(ctx, p.product, apps.Config{Dir: filepath.Join(s.dir, p.product.Name), Data: data}); err != nil {
				return err
			}
		}
	}
	a, err := start(ctx, s)
	if err != nil {
		return err
	}
	defer a.stop()
	if m.toolList, err = a.measure(func() error { return a.listTools(ctx) }); err != nil {
		return err
	}
	for _, t := range tasks {
		fmt.Fprintf(os.Stderr, "%s: %s\n", m.name, t.name)
		m.outcomes = append(m.outcomes, doTask(ctx, a, t, s))
		if ctx.Err() != nil {
			return ctx.Err()
		}
	}
	return nil
}

func doTask(ctx context.Context, a agent, t task, s setting) (o outcome) {
	do := func(n int, how func(context.Context, job) (string, error)) (cost, error) {
		ctx, cancel := context.WithTimeout(ctx, jobTimeout)
		defer cancel()
		j, err := newJob(ctx, t, n, s)
		if err != nil {
			return cost{}, err
		}
		var answer string
		spent, err := a.measure(func() (err error) {
			answer, err = how(ctx, j)
			return err
		})
		if err != nil {
			return spent, err
		}
		return spent, j.check(ctx, answer)
	}
	var err error
	if o.first, err = do(0, a.first); err != nil {
		o.failure = fmt.Errorf("the first time: %w", err)
	}
	o.hasSkill = a.hasSkillFor(t)
	for n := 1; n <= repeats && o.failure == nil; n++ {
		spent, err := do(n, a.repeat)
		if o.repeated = o.repeated.plus(spent); err != nil {
			o.failure = fmt.Errorf("repeat %d: %w", n, err)
		}
	}
	return o
}

// start does nothing if the product is running.
func (all installations) start(ctx context.Context, product apps.Product, config apps.Config) error {
	if _, running := all[product.Name]; running {
		return nil
	}
	app, err := product.Start(ctx, config, os.Stderr)
	if err != nil {
		return err
	}
	client := apps.NewClient(app.URL)
	all[product.Name] = installation{app, client}
	if product.Name == apps.Gitea.Name {
		// Its API does not take the cookie of a page.
		client.UseBasicAuth(config.Data)
		return nil
	}
	for _, suite := range apptasks.All(config.Data) {
		if suite.Product.Name == product.Name && suite.SignIn.ByHand != nil {
			return suite.SignIn.ByHand(ctx, client)
		}
	}
	return nil
}

func (all installations) stop() {
	for _, app := range all {
		app.client.Close()
		app.Stop()
	}
}
