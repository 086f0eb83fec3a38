package main

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/marketplace/api"
)

// readBackFlags say how a proving ground shows a write.
type readBackFlags struct {
	shownBy, setup      string
	inputs, setupInputs []string
	gone                bool
}

func (f *readBackFlags) addTo(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.shownBy, "read-back", "", "the `PATH` of a page, or the id of a listed read, that shows the write")
	flags.StringArrayVar(&f.inputs, "read-back-input", nil, "an input of that read, as `NAME=VALUE`")
	flags.StringVar(&f.setup, "setup", "", "the `ID` of a listed write that first makes the record to change or delete")
	flags.StringArrayVar(&f.setupInputs, "setup-input", nil, "an input of that write, as `NAME=VALUE`")
	flags.BoolVar(&f.gone, "gone", false, "the skill takes the setup's record out of the read-back")
}

// read returns nil if no flag was given.
func (f *readBackFlags) read() (*api.ReadBack, error) {
	if f.shownBy == "" {
		if f.setup != "" || f.gone || len(f.inputs)+len(f.setupInputs) > 0 {
			return nil, errors.New("give --read-back too: the page or the listed skill that shows the write")
		}
		return nil, nil
	}
	plan := &api.ReadBack{Skill: f.shownBy, Setup: f.setup, Gone: f.gone}
	if strings.HasPrefix(f.shownBy, "/") {
		plan.Page, plan.Skill = f.shownBy, ""
	}
	var badInput, badSetup error
	plan.Inputs, badInput = parseInputs(f.inputs)
	plan.SetupInputs, badSetup = parseInputs(f.setupInputs)
	return plan, errors.Join(badInput, badSetup)
}
