package main

import (
	"bufio"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/sharing"
)

func answerFlags(cmd *cobra.Command, answers *sharing.Answers) {
	cmd.Flags().StringSliceVar(&answers.Keep, "keep", nil,
		"share the value with this `LABEL`; all means every unsettled one; it is remembered")
	cmd.Flags().StringSliceVar(&answers.Withhold, "withhold", nil,
		"keep the value with this `LABEL` on this machine; all means every unsettled one; it is remembered")
}

// A labelledValue is all the constants that share a label, and so one decision.
type labelledValue struct {
	Label    string         `json:"label"`
	Values   []string       `json:"values"`
	Standing skill.Standing `json:"standing"`
	Evidence string         `json:"evidence"`
}

func byLabel(values []sharing.Value) []labelledValue {
	grouped := []labelledValue{}
	for _, v := range values {
		at := slices.IndexFunc(grouped, func(g labelledValue) bool { return g.Label == v.Label })
		if at < 0 {
			at, grouped = len(grouped), append(grouped, labelledValue{Label: v.Label, Standing: v.Standing, Evidence: v.Evidence})
		}
		if !slices.Contains(grouped[at].Values, v.Value) {
			grouped[at].Values = append(grouped[at].Values, v.Value)
		}
	}
	return grouped
}

func (v labelledValue) String() string {
	quoted := make([]string, len(v.Values))
	for i, value := range v.Values {
		quoted[i] = fmt.Sprintf("%q", value)
	}
	return fmt.Sprintf("%s: %s (%s)", v.Label, strings.Join(quoted, ", "), v.Evidence)
}

func withheldValues(s *skill.Skill) []labelledValue {
	return byLabel(slices.DeleteFunc(sharing.Values(s), func(v sharing.Value) bool {
		return v.Standing == skill.Shareable || v.Repeats != ""
	}))
}

func listed(values []labelledValue) (lines []string) {
	for _, v := range values {
		lines = append(lines, v.String())
	}
	return lines
}

// askAboutValues puts each unsettled value to the person, if one is at the terminal. Withholding is the default.
func (g publishCommands) askAboutValues(s *skill.Skill) (*skill.Skill, error) {
	// A script that was started from a terminal wants an exit code, not a question.
	if _, atTerminal := g.term.stdinTerminal(); !atTerminal || g.term.json {
		return s, nil
	}
	var answers sharing.Answers
	for _, v := range byLabel(sharing.Unsettled(s)) {
		question := plain(v.String()) + "\nIs this the same for every user of the site, and no secret? Type yes to share it."
		// A terminal returns one line for each read, so this buffer cannot swallow the next answer.
		typed, err := g.term.ask(question, func(int) ([]byte, error) { return bufio.NewReader(g.term.stdin).ReadBytes('\n') })
		if err != nil {
			return nil, fmt.Errorf("ask about %s: %w", v.Label, err)
		}
		if typed = strings.ToLower(strings.TrimSpace(typed)); typed == "yes" || typed == "y" {
			answers.Keep = append(answers.Keep, v.Label)
		} else {
			answers.Withhold = append(answers.Withhold, v.Label)
		}
	}
	return g.publisher.Decide(s.ID, answers)
}
