package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/wayfare-market/wayfare/internal/extract"
	"github.com/wayfare-market/wayfare/internal/template"
	"github.com/wayfare-market/wayfare/learn"
	"github.com/wayfare-market/wayfare/learn/har"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
)

const maxExamplesBytes = 16 << 20

type learnReport struct {
	Skill   string         `json:"skill,omitempty"`
	Skills  []string       `json:"skills"`
	Routes  []learnedRoute `json:"routes"`
	Entries int            `json:"entries"`
	Skipped map[string]int `json:"skipped,omitempty"`
	Status  replay.Status  `json:"status"`
	Code    string         `json:"code,omitempty"`
	Error   string         `json:"error,omitempty"`
}

type learnedRoute struct {
	Method    string   `json:"method"`
	Host      string   `json:"host"`
	Path      string   `json:"path"`
	Query     []string `json:"query"`
	Operation string   `json:"operation,omitempty"`
}

func learnCommand(a *app) *cobra.Command {
	var intent, examples string
	cmd := &cobra.Command{
		Use:   "learn HAR...",
		Short: "Learn skills from recordings of a browser",
		Long: `Learn skills from recordings of a browser, and install them. No request is made.

Record one task twice, with different inputs, and give --intent and --examples.
With neither, every data route of the site becomes a skill.`,
		Example: `  echo '[{"inputs": {"word": "rope"}, "answer": "text that the page showed"},
         {"inputs": {"word": "tar"}, "answer": "the same for the second file"}]' > examples.json
  wayfare learn rope.har tar.har --intent "Search the stock" --examples examples.json`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, paths []string) error { return a.learn(paths, intent, examples) },
	}
	cmd.Flags().StringVar(&intent, "intent", "", "what the recordings do, in a sentence")
	cmd.Flags().StringVar(&examples, "examples", "", "a JSON `FILE` with one {inputs, answer} for each HAR")
	return cmd
}

func (a *app) learn(paths []string, intent, examples string) error {
	ag, err := a.agent()
	if err != nil {
		return err
	}
	report := learnReport{Status: replay.Succeeded, Skills: []string{}, Routes: []learnedRoute{}, Skipped: map[string]int{}}
	var recordings []learn.Recording
	for _, path := range paths {
		file, err := readHAR(path)
		if err != nil {
			return err
		}
		recordings, report.Entries = append(recordings, file.Recording), report.Entries+file.Entries
		for _, reason := range slices.Sorted(maps.Keys(file.Skipped)) {
			report.Skipped[reason] += file.Skipped[reason]
			a.progress("%s: skipped %d of %d entries: %s", path, file.Skipped[reason], file.Entries, reason)
		}
	}
	var skills []*skill.Skill
	if err = addExamples(recordings, examples); err == nil {
		skills, err = ag.Learn(recordings, intent)
	}
	if err != nil {
		return a.refuseToLearn(report, err)
	}
	if intent != "" || examples != "" || len(skills) == 1 {
		report.Skill = skills[0].ID
	}
	var text strings.Builder
	for _, s := range skills {
		report.add(s)
		fmt.Fprintf(&text, "Learned %s: %s\n  %s\n", s.Name, s.Description, s.Usage())
	}
	return a.print(report, text.String())
}

func (a *app) refuseToLearn(report learnReport, err error) error {
	if !a.json {
		return err
	}
	report.Status, report.Error = replay.Failed, err.Error()
	if refusal, ok := errors.AsType[*learn.RefusalError](err); ok {
		report.Code = refusal.Code
	}
	a.progress("wayfare: %v", err)
	return errors.Join(writeJSON(a.stdout, report), exitCode(exitFailed))
}

func readHAR(path string) (har.File, error) {
	f, err := os.Open(path)
	if err != nil {
		return har.File{}, err
	}
	defer func() { _ = f.Close() }()
	file, err := har.Read(f)
	if err != nil {
		return har.File{}, fmt.Errorf("read %s: %w", path, err)
	}
	return file, nil
}

func addExamples(recordings []learn.Recording, path string) error {
	if path == "" {
		return nil
	}
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = f.Close() }()
	decoder := json.NewDecoder(transform.NewReader(io.LimitReader(f, maxExamplesBytes), unicode.BOMOverride(transform.Nop)))
	decoder.UseNumber()
	decoder.DisallowUnknownFields()
	var examples []struct {
		// People write numbers without quotes.
		Inputs map[string]any
		Answer any
	}
	if err := decoder.Decode(&examples); err != nil {
		return fmt.Errorf("%s must be a JSON list of {inputs, answer}, up to %d MiB: %w", path, maxExamplesBytes>>20, err)
	}
	if len(examples) != len(recordings) {
		return fmt.Errorf("%s has %d examples for %d HAR files: give one for each, in order", path, len(examples), len(recordings))
	}
	for i, example := range examples {
		recordings[i].Inputs, recordings[i].Answer = map[string]string{}, extract.Flatten(example.Answer)
		for name, value := range example.Inputs {
			text, ok := extract.Scalar(value)
			if !ok {
				return fmt.Errorf("%s: input %q must be text or a number", path, name)
			}
			recordings[i].Inputs[name] = text
		}
	}
	return nil
}

func (r *learnReport) add(s *skill.Skill) {
	r.Skills = append(r.Skills, s.ID)
	braces := func(ref template.Ref) string { return "{" + ref.Name + "}" }
	for _, step := range slices.Concat(s.SignIn, s.Steps) {
		origin, _ := url.Parse(step.Origin) // Installed skills are valid.
		route := learnedRoute{Method: step.Method, Host: origin.Host, Path: template.Rewrite(step.Path, braces), Operation: step.Operation()}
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
