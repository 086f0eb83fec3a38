package main

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/agent/teach"
	"github.com/wayfare-market/wayfare/learn/har"
	"github.com/wayfare-market/wayfare/learn/refusal"
	"github.com/wayfare-market/wayfare/learn/trace"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/export"
	"github.com/wayfare-market/wayfare/skill/template"
)

type learnReport struct {
	Skill      string         `json:"skill,omitempty"`
	Skills     []string       `json:"skills"`
	Routes     []learnedRoute `json:"routes"`
	Entries    int            `json:"entries"`
	Skipped    map[string]int `json:"skipped,omitempty"`
	Incomplete map[string]int `json:"incomplete,omitempty"`
	Status     replay.Status  `json:"status"`
	Code       refusal.Code   `json:"code,omitempty"`
	Error      string         `json:"error,omitempty"`
}

type learnedRoute struct {
	Method    string   `json:"method"`
	Host      string   `json:"host"`
	Path      string   `json:"path"`
	Query     []string `json:"query"`
	Operation string   `json:"operation,omitempty"`
}

func (g teachCommands) learnCommand() *cobra.Command {
	var intent, examples string
	var effect statementFlag
	cmd := &cobra.Command{
		Use:   "learn HAR...",
		Short: "Learn skills from recordings of a browser",
		Long: `Learn skills from recordings of a browser, and install them. No request is made.

Record one task twice, with different inputs, and give --intent and --examples.
With neither, every data route of the site becomes a skill.

A HAR may also be Playwright's .zip or mitmproxy's .zhar.`,
		Example: `  echo '[{"inputs": {"word": "rope"}, "answer": "text that the page showed"},
         {"inputs": {"word": "tar"}, "answer": "the same for the second file"}]' > examples.json
  wayfare learn rope.har tar.har --intent "Search the stock" --examples examples.json`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, paths []string) error {
			return g.learn(paths, intent, examples, effect.Statement)
		},
	}
	cmd.Flags().StringVar(&intent, "intent", "", "what the recordings do, in a sentence")
	cmd.Flags().StringVar(&examples, "examples", "", "a JSON `FILE` with one {inputs, answer} for each HAR")
	effect.declare(cmd)
	return cmd
}

func (g teachCommands) learn(paths []string, intent, examples string, statement skill.Statement) error {
	report := learnReport{
		Status: replay.Succeeded, Skills: []string{}, Routes: []learnedRoute{}, Skipped: map[string]int{},
		Incomplete: map[string]int{},
	}
	var recordings []trace.Recording
	for _, path := range paths {
		file, err := har.ReadFile(path)
		if err != nil {
			return err
		}
		file.Recording.Statement = statement
		recordings, report.Entries = append(recordings, file.Recording), report.Entries+file.Entries
		g.term.tally(report.Skipped, file.Skipped, "skipped", path, file.Entries)
		g.term.tally(report.Incomplete, file.Incomplete, "incomplete", path, file.Entries)
	}
	var skills []*skill.Skill
	err := addExamples(recordings, examples)
	if err == nil {
		skills, err = g.teacher.Learn(recordings, intent)
	}
	if refused, ok := errors.AsType[*refusal.Error](err); ok && refused.Code == refusal.CodeNoRequests && report.Entries > 0 {
		err = &refusal.Error{Code: refusal.CodeNoData, Reason: "no API requests were found: every entry was skipped"}
	}
	if err != nil {
		return g.term.refuseToLearn(report, err)
	}
	if intent != "" || examples != "" || len(skills) == 1 {
		report.Skill = skills[0].ID
		g.term.noteEffect(skills[0])
	}
	var text strings.Builder
	for _, s := range skills {
		report.add(s)
		for _, note := range append(teach.SavedNotes(s), teach.LostNotes(s)...) {
			g.term.progress("%s", note)
		}
		fmt.Fprintf(&text, "Learned %s: %s\n  %s\n", s.Name, s.Description, export.Usage(s))
	}
	return g.term.print(report, text.String())
}

func (t *terminal) refuseToLearn(report learnReport, err error) error {
	if !t.json {
		return err
	}
	report.Status, report.Error = replay.Failed, wording.Explain(err)
	if refused, ok := errors.AsType[*refusal.Error](err); ok {
		report.Code = refused.Code
	}
	t.progress("wayfare: %v", err)
	return errors.Join(writeJSON(t.stdout, report), exitCode(exitFailed))
}

// tally adds a file's counts by reason to the report's, and tells the user of each.
func (t *terminal) tally(total, counts map[string]int, what, path string, entries int) {
	for _, reason := range slices.Sorted(maps.Keys(counts)) {
		total[reason] += counts[reason]
		t.progress("%s: %d of %d entries %s: %s", path, counts[reason], entries, what, reason)
	}
}

func (r *learnReport) add(s *skill.Skill) {
	r.Skills = append(r.Skills, s.ID)
	braces := func(ref template.Ref) string { return "{" + ref.Name + "}" }
	for _, step := range slices.Concat(s.SignIn, s.Steps) {
		origin, _ := url.Parse(step.Origin) // Installed skills are valid.
		route := learnedRoute{
			Method: step.Method, Host: origin.Host, Path: template.Rewrite(step.Path, braces), Operation: step.Operation(),
		}
		at := slices.IndexFunc(r.Routes, func(o learnedRoute) bool {
			return o.Method == route.Method && o.Host == route.Host && o.Path == route.Path && o.Operation == route.Operation
		})
		if at < 0 {
			route.Query = []string{}
			at, r.Routes = len(r.Routes), append(r.Routes, route)
		}
		for _, pair := range step.Query {
			if name := template.Rewrite(pair.Name, braces); !slices.Contains(r.Routes[at].Query, name) {
				r.Routes[at].Query = append(r.Routes[at].Query, name)
			}
		}
	}
}
