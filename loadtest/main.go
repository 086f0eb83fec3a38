// Loadtest measures Wayfare and tries to break it. Each scenario starts what it
// needs, prints a table, and ends with one line of JSON.
//
//	go run ./loadtest SCENARIO [FLAGS]
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/wayfare-market/wayfare/loadtest/internal/agentbench"
	"github.com/wayfare-market/wayfare/loadtest/internal/bounties"
	"github.com/wayfare-market/wayfare/loadtest/internal/cataloguebench"
	"github.com/wayfare-market/wayfare/loadtest/internal/coldstart"
	"github.com/wayfare-market/wayfare/loadtest/internal/custodybench"
	"github.com/wayfare-market/wayfare/loadtest/internal/faults"
	"github.com/wayfare-market/wayfare/loadtest/internal/gatebench"
	"github.com/wayfare-market/wayfare/loadtest/internal/incentives"
	"github.com/wayfare-market/wayfare/loadtest/internal/ledgerbench"
	"github.com/wayfare-market/wayfare/loadtest/internal/margins"
	"github.com/wayfare-market/wayfare/loadtest/internal/retrieval"
	"github.com/wayfare-market/wayfare/loadtest/internal/searchbench"
	"github.com/wayfare-market/wayfare/loadtest/internal/sitesbench"
	"github.com/wayfare-market/wayfare/loadtest/internal/soak"
)

var scenarios = map[string]func(context.Context, []string, io.Writer) error{
	"agent":      withLastLine(agentbench.Run),
	"bounties":   withLastLine(bounties.Run),
	"catalogue":  withLastLine(cataloguebench.Run),
	"coldstart":  withLastLine(coldstart.Run),
	"custody":    withLastLine(custodybench.Run),
	"failover":   withLastLine(faults.Failover),
	"faults":     withLastLine(faults.Run),
	"gate":       withLastLine(gatebench.Run),
	"incentives": withLastLine(incentives.Run),
	"ledger":     withLastLine(ledgerbench.Run),
	"margins":    withLastLine(margins.Run),
	"retrieval":  withLastLine(retrieval.Run),
	"search":     withLastLine(searchbench.Run),
	"sites":      withLastLine(sitesbench.Run),
	"soak":       withLastLine(soak.Run),
}

// withLastLine prints a scenario's figures, also when they are why it failed.
func withLastLine[Result comparable](
	run func(context.Context, []string, io.Writer) (Result, error),
) func(context.Context, []string, io.Writer) error {
	return func(ctx context.Context, args []string, out io.Writer) error {
		result, err := run(ctx, args, out)
		if err != nil && result == *new(Result) {
			return err
		}
		return errors.Join(err, json.NewEncoder(out).Encode(result))
	}
}

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "loadtest:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	if len(args) == 0 || scenarios[args[0]] == nil {
		return fmt.Errorf("give a scenario: %s", strings.Join(slices.Sorted(maps.Keys(scenarios)), ", "))
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	return scenarios[args[0]](ctx, args[1:], os.Stdout)
}
