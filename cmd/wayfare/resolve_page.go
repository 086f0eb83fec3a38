package main

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/agent/resolve"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/replay/advice"
)

// codeBrowserNeeded takes the place of resolve.CodePageOpen, since the page closes with this process.
const codeBrowserNeeded replay.Code = "browser_needed"

// leaveToBrowse replaces a resolution's open page by the command that does the task.
func (g runCommands) leaveToBrowse(intent resolve.Intent, r *resolve.Resolution) {
	if intent.Text == "" {
		if s, err := g.library.Skill(intent.Skill); err == nil {
			intent.Text = s.Description
		}
	}
	command := []string{"wayfare browse", shellQuoted(cmp.Or(intent.URL, r.Page.URL)), "--intent", shellQuoted(intent.Text)}
	for _, name := range slices.Sorted(maps.Keys(intent.Inputs)) {
		command = append(command, "--input", shellQuoted(name+"="+intent.Inputs[name]))
	}
	task := "Do the task once in a window"
	switch r.Page.Wall {
	case replay.CodeLoginRequired:
		task = "The page asks for a login. Sign in and do the task once in a window"
	case replay.CodeChallenge:
		task = "The site asks for a person. Do the task once in a window"
	default:
	}
	r.Code, r.Page = codeBrowserNeeded, nil
	r.Next = advice.Textf("%s, which learns it:\n  %s\nAdd --do steps to need no window. "+
		"An agent can do the task itself through `wayfare mcp`.", task, strings.Join(command, " "))
}

// shellQuoted makes text one word of a POSIX shell, which expands none of it.
func shellQuoted(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
