package server

import (
	"strings"
	"sync"
)

const (
	readOn    = "The result goes on: call read_result with the cursor, and with fields if you need only some."
	onThePage = "Do the task with browse_act on this session. When the page shows the answer, call browse_finish; to give up, browse_close."
)

// inToolTerms turns a command's options into a tool's, where a tool has them.
var inToolTerms = sync.OnceValue(func() *strings.Replacer {
	return strings.NewReplacer(
		"--dry-run", "dry_run", "--pages", "`pages`", "--input", "`inputs`", "--url", "`url`", "--skill", "`skill`",
		"--none-fits", "none_fits",
		"--rediscovery-cost", "rediscovery_cost with `wayfare settings`",
		"`wayfare browse`", "browse_open", "`wayfare vault set`", "credential_request", "`wayfare sites`", "credential_status",
	)
})

// advise rewrites advice that was worded for the command line. What only a command can do is the person's to do.
func advise(text string) string {
	if text = inToolTerms().Replace(text); strings.Contains(text, "`wayfare ") {
		text += " (`wayfare` commands are for the person to run.)"
	}
	return text
}

func adviseAll(texts []string) (advice []string) {
	for _, text := range texts {
		advice = append(advice, advise(text))
	}
	return advice
}
