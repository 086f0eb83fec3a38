package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/agent/hosts"
)

// actionWords holds what is said of an action once done, and in a plan.
var actionWords = map[hosts.Action][2]string{
	hosts.Added: {"added", "would add"}, hosts.Updated: {"updated", "would update"}, hosts.Removed: {"removed", "would remove"},
	hosts.Unchanged: {"no change", "no change"}, hosts.Kept: {"kept", "would keep"}, hosts.Failed: {"left alone", "would leave"},
}

func (r setupReport) String() string {
	rows, changed := []string{"HOST\tPART\tOUTCOME\tFILE"}, false
	var notes []string
	for _, c := range r.Changes {
		outcome := actionWords[c.Action][0]
		if r.DryRun {
			outcome = actionWords[c.Action][1]
		}
		rows = append(rows, strings.Join([]string{c.Host, c.Part, outcome, plain(c.Path)}, "\t"))
		switch {
		case c.Action == hosts.Failed:
			notes = append(notes, fmt.Sprintf("%s: %s. Mend that, and run this again.", c.Path, c.Reason))
		case c.Action == hosts.Kept && r.Server != nil:
			notes = append(notes, fmt.Sprintf("%s: %s. To have a new one, delete it and run this again.", c.Path, c.Reason))
		case c.Action == hosts.Kept:
			notes = append(notes, fmt.Sprintf("%s: %s. Delete it yourself if it should go.", c.Path, c.Reason))
		case c.Action != hosts.Unchanged:
			changed = true
		}
	}
	text := table(rows) + "\n"
	if len(r.Changes) == 0 && r.Server == nil {
		text = "No host has anything to take back.\n"
	} else if len(r.Changes) == 0 {
		text = "No host was found. Start one once, or name it: " + strings.Join(hosts.Names(), ", ") + ".\n"
	}
	if r.Server != nil {
		notes = append(notes, "The server is: "+r.Server.Command+" "+strings.Join(r.Server.Args, " "))
		for _, name := range slices.Sorted(maps.Keys(r.Server.Env)) {
			notes = append(notes, "  with "+name+"="+r.Server.Env[name])
		}
	}
	switch {
	case r.DryRun:
		notes = append(notes, fmt.Sprintf("The setting share would be %t. Nothing was changed.", r.Share))
	case r.Share:
		notes = append(notes, "Sharing is on. `wayfare settings share=false` turns it off.")
	default:
		notes = append(notes, "Sharing is off. `wayfare settings share=true` turns it on.")
	}
	if changed && !r.DryRun {
		notes = append(notes, "Restart the hosts that changed.")
	}
	return text + plainLines(notes)
}
