package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/agent/publish"
	"github.com/wayfare-market/wayfare/agent/run"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/sharing"
	"github.com/wayfare-market/wayfare/skill/template"
)

// publishCommands publish skills.
type publishCommands struct {
	term      *terminal
	runner    *run.Runner
	publisher *publish.Publisher
	connect   connector
}

func (g publishCommands) publishCommand() *cobra.Command {
	var probe, errorProbes []string
	var terms api.PublishRequest
	var answers sharing.Answers
	var readBack readBackFlags
	var dryRun bool
	var site library.Site
	cmd := &cobra.Command{
		Use:   "publish SKILL",
		Short: "Offer a skill to the market, and wait for its verdict",
		Long: `Offer a skill to the market, and wait for its verdict.

It shows what will leave this machine. Your own values stay, and become inputs
that a buyer gives. If nothing shows whose a value is, it asks; a script answers
with --keep and --withhold.

The market runs the skill with the probe, so give values that anybody may see
and that have an answer. A skill that "wayfare explore" found has its own.

With --site it offers the skill as it is on another installation, such as a
proving ground, and nothing of the address where it was learned leaves.

A skill that signs in or writes is run only on a proving ground. There {account}
in a value stands for the account's name. A write needs {fresh} in a value, and
a --read-back that lacks that value before the write and shows it after.`,
		Example: `  wayfare publish example-com-5f0c2d7e91ab3c44 --probe word=anchor
  wayfare publish example-com-5f0c2d7e91ab3c44 --unverified --keep state --withhold all`,
		Args: cobra.ExactArgs(1),
		RunE: g.connect.atMarket(func(ctx context.Context, market api.Client, args []string) error {
			g, err := g.at(ctx, args[0], site)
			if err != nil {
				return err
			}
			if terms.Probe, err = parseInputs(probe); err != nil {
				return err
			}
			if terms.ReadBack, err = readBack.read(); err != nil {
				return err
			}
			if len(probe) == 0 {
				terms.Probe = g.publisher.ExploredProbe(args[0])
			}
			for _, flag := range errorProbes {
				change, err := parseInputs([]string{flag})
				if err != nil {
					return err
				}
				terms.ErrorProbes = append(terms.ErrorProbes, change)
			}
			s, err := g.publisher.Prepare(ctx, args[0], answers, terms.Probe)
			if err == nil {
				s, err = g.askAboutValues(s)
			}
			var shape sharing.Shape
			if err == nil {
				shape, err = g.publisher.Shape(s)
			}
			switch {
			case err != nil:
				return err
			case dryRun || len(sharing.Unsettled(s)) > 0:
				return g.showUnsent(s, shape, terms.Probe)
			}
			g.term.progress("%s", strings.TrimSpace(describeLeaving(s, shape.Skill(), terms.Probe)))
			submission, err := g.publisher.Publish(ctx, market, s.ID, terms)
			if incomplete, ok := errors.AsType[*sharing.IncompleteError](err); ok {
				return fmt.Errorf("%w; if it is not private, add --keep %s", err, strings.Join(incomplete.Labels, ","))
			}
			if err == nil {
				err = g.term.print(submission, describeSubmission(submission))
			}
			if err == nil && submission.State != api.SubmissionListed {
				err = exitCode(exitFailed)
			}
			return err
		}),
	}
	cmd.Flags().StringArrayVar(&probe, "probe", nil, "a public example input, as `NAME=VALUE`; repeat for each")
	cmd.Flags().StringArrayVar(&errorProbes, "error-probe", nil,
		"an input that the site refuses, as `NAME=VALUE`, to confirm one of the skill's errors")
	cmd.Flags().StringVar(&terms.Replaces, "replaces", "", "the `ID` of the listed skill that this one repairs or improves")
	cmd.Flags().BoolVar(&terms.Unverified, "unverified", false,
		"list it even if the market cannot run it: a login, a write, or robots.txt")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "show what would leave, and send the market nothing")
	answerFlags(cmd, &answers)
	siteFlag(cmd, &site)
	readBack.addTo(cmd)
	return cmd
}

// at returns the commands for publishing a skill as it is on a site, unless that site plainly runs another product.
func (g publishCommands) at(ctx context.Context, id string, site library.Site) (publishCommands, error) {
	installed, err := g.publisher.Entry(id)
	if err != nil {
		return g, err
	}
	g.runner.LookAhead(ctx, installed, site)
	g.publisher = g.publisher.At(site)
	entry, err := g.publisher.Entry(id)
	if err != nil {
		return g, err
	}
	if refusal := g.runner.Refusal(ctx, entry); refusal != nil {
		return g, errors.New(refusal.Reason)
	}
	return g, nil
}

// An unsentSkill is what publish prints when it sends nothing.
type unsentSkill struct {
	Status replay.Status `json:"status"`
	Code   string        `json:"code,omitempty"`
	Reason string        `json:"reason,omitempty"`
	Next   string        `json:"next,omitempty"`
	// YAML and Probe are all that would leave.
	YAML      string            `json:"yaml"`
	Probe     map[string]string `json:"probe"`
	Withheld  []labelledValue   `json:"withheld"`
	Unsettled []labelledValue   `json:"unsettled"`
}

func (g publishCommands) showUnsent(s *skill.Skill, shape sharing.Shape, probe map[string]string) error {
	source, err := shape.Marshal()
	if err != nil {
		return err
	}
	unsent := unsentSkill{
		Status: replay.Planned, YAML: string(source), Probe: probe, Withheld: withheldValues(s),
		Unsettled: byLabel(sharing.Unsettled(s)),
	}
	text := describeLeaving(s, shape.Skill(), probe)
	if len(unsent.Unsettled) == 0 {
		return g.term.print(unsent, text+"Nothing was sent.")
	}
	unsent.Status, unsent.Code = replay.InputRequired, "unsettled_values"
	unsent.Reason = (&publish.UnsettledError{Values: sharing.Unsettled(s)}).Error()
	unsent.Next = "Publish again with --keep LABEL for each value that is the site's own, " +
		"and --withhold LABEL or --withhold all for the rest."
	if err := g.term.print(unsent, text+"Nothing was sent: "+unsent.Reason+".\n"+unsent.Next); err != nil {
		return err
	}
	return exitCode(exitInputRequired)
}

// describeLeaving shows the shape's requests in full, since any of their text could be private.
func describeLeaving(s, shape *skill.Skill, probe map[string]string) string {
	lines := []string{"This leaves the machine, as " + shape.ID + ":", "  " + shape.Description}
	for _, step := range shape.Requests() {
		lines = append(lines, "  "+step.Method+" "+step.Origin+braced(step.Path+pairsText("?", "&", "=", step.Query)))
		for _, detail := range []string{pairsText("", "; ", ": ", step.Headers), bodyText(step.Body)} {
			if detail != "" {
				lines = append(lines, "    "+braced(detail))
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(probe)) {
		lines = append(lines, "  the probe "+name+"="+probe[name])
	}
	lines = append(lines, "  where the answer is and what its fields are called, which `wayfare export` shows")
	for i, line := range listed(withheldValues(s)) {
		if i == 0 {
			lines = append(lines, "This stays here. Where a request needs it, a buyer gives their own:")
		}
		lines = append(lines, "  "+line)
	}
	return plainLines(lines)
}

func bodyText(body *skill.Body) string {
	if body == nil {
		return ""
	}
	return body.Text + pairsText("", "&", "=", body.Fields)
}

func pairsText(before, between, equals string, pairs []skill.Pair) string {
	var texts []string
	for _, pair := range pairs {
		texts = append(texts, pair.Name+equals+pair.Value)
	}
	if len(texts) == 0 {
		return ""
	}
	return before + strings.Join(texts, between)
}

// braced writes an input as {name}, and any other placeholder with its scope.
func braced(text string) string {
	return template.Rewrite(text, func(ref template.Ref) string {
		return "{" + strings.TrimPrefix(ref.Scope+"."+ref.Name, template.Input+".") + "}"
	})
}
