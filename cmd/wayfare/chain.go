package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/agent/batch"
	"github.com/wayfare-market/wayfare/agent/batch/listfile"
)

// chainOwner is the person, who saves or forgets a chain here. Neither reads a file of their folder.
var chainOwner = batch.Caller{Folder: "."}

func (g batchCommands) chainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "chain",
		Short: "Save steps in which one skill's fields feed the next, and run them by name",
		Example: `  wayfare chain save cheapest steps.json
  wayfare chain run cheapest --input word=rope`,
	}
	cmd.AddCommand(g.saveChainCommand(), g.runChainCommand(), g.listChainsCommand(), g.forgetChainCommand())
	return cmd
}

func (g batchCommands) saveChainCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "save NAME FILE",
		Short: "Save a JSON list of steps under a name",
		Long: `Save a JSON list of steps under a name.

This one looks up the cheapest row of a search on another site:

  [{"skill": "SEARCH", "sort": "price", "limit": 1},
   {"skill": "REVIEWS", "from": {"product": "name"}}]`,
		Example: "  wayfare chain save cheapest steps.json",
		Args:    cobra.ExactArgs(2),
		RunE: func(_ *cobra.Command, args []string) error {
			steps, err := readFileAs(g.term, args[1], listfile.ReadSteps)
			if err != nil {
				return err
			}
			chain, err := g.batches.SaveChain(args[0], batch.Plan{Steps: steps}, chainOwner)
			if err != nil {
				return err
			}
			return g.term.print(chain, fmt.Sprintf("Saved %s. Its inputs: %s.", chain.Name, cmp.Or(strings.Join(chain.Inputs, ", "), "none")))
		},
	}
}

func (g batchCommands) runChainCommand() *cobra.Command {
	var flags batchFlags
	cmd := &cobra.Command{
		Use:   "run NAME",
		Short: "Run a saved chain, once or for each row of a list",
		Example: `  wayfare chain run cheapest --input word=rope
  wayfare chain run cheapest --each words.csv`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if flags.plan.Steps, err = g.batches.Chain(args[0]); err != nil {
				return err
			}
			return g.start(cmd.Context(), flags)
		},
	}
	flags.addTo(cmd)
	return cmd
}

func (g batchCommands) listChainsCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "list",
		Short:   "List the saved chains; --json has their steps",
		Example: "  wayfare chain list",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			chains, err := g.batches.Chains()
			if err != nil {
				return err
			}
			lines := []string{"CHAIN\tINPUTS\tSKILLS"}
			for _, chain := range chains {
				var skills []string
				for _, step := range chain.Steps {
					skills = append(skills, step.Skill)
				}
				lines = append(lines, plain(chain.Name)+"\t"+strings.Join(chain.Inputs, ", ")+"\t"+
					plain(cmp.Or(chain.Problem, strings.Join(skills, ", "))))
			}
			return g.term.print(map[string][]batch.Chain{"chains": chains}, table(lines))
		},
	}
}

func (g batchCommands) forgetChainCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "forget NAME",
		Aliases: []string{"delete"},
		Short:   "Remove a saved chain, and keep its skills",
		Example: "  wayfare chain forget cheapest",
		Args:    cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			if err := g.batches.ForgetChain(args[0], chainOwner); err != nil {
				return err
			}
			return g.term.print(map[string]string{"forgotten": args[0]}, "Forgot "+args[0]+".")
		},
	}
}
