package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/agent"
	"github.com/wayfare-market/wayfare/skill"
)

type approvalList struct {
	Approvals []agent.Approval `json:"approvals"`
}

func approveCommand(a *app) *cobra.Command {
	var deny bool
	cmd := &cobra.Command{
		Use:   "approve [CALL]",
		Short: "Allow or refuse a call that an agent has asked to make",
		Long: `Allow or refuse a call that an agent has asked to make.

With no CALL, it lists those that are waiting. With one, it shows the requests
and asks you, so it needs a terminal. The agent then resumes the call.`,
		Example: `  wayfare approve
  wayfare approve k3xq7mz2ab4d
  wayfare approve k3xq7mz2ab4d --deny`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			ag, err := a.agent()
			switch {
			case err != nil:
				return err
			case len(args) == 0 && deny:
				return usageError{errors.New("--deny needs a call")}
			case len(args) == 0:
				return a.listApprovals(ag)
			case deny:
				return a.deny(ag, args[0])
			}
			return a.askApproval(cmd.Context(), ag, args[0])
		},
	}
	cmd.Flags().BoolVar(&deny, "deny", false, "refuse the call")
	return cmd
}

func (a *app) listApprovals(ag *agent.Agent) error {
	approvals, err := ag.Approvals()
	if err != nil {
		return err
	}
	if len(approvals) == 0 {
		return a.print(approvalList{approvals}, "No call is waiting.")
	}
	var lines []string
	for _, p := range approvals {
		state := "waiting"
		if p.Approved {
			state = "approved"
		}
		lines = append(lines, fmt.Sprintf("%s  %s until %s  %s  %s", p.ID, state, p.ExpiresAt.Local().Format(time.TimeOnly), p.Site, p.Skill))
	}
	return a.print(approvalList{approvals}, plainLines(lines))
}

type approvalAnswer struct {
	Call     string `json:"call"`
	Approved bool   `json:"approved"`
}

func (a *app) deny(ag *agent.Agent, id string) error {
	if err := ag.Deny(id); err != nil {
		return err
	}
	return a.print(approvalAnswer{Call: id}, "Refused. The call will not be made.")
}

// askApproval has no flag for yes, and reads no pipe, since an agent's shell could give either.
func (a *app) askApproval(ctx context.Context, ag *agent.Agent, id string) error {
	approval, err := ag.Approval(id)
	if err != nil {
		return err
	}
	if !isTerminal(a.stdin) {
		return errors.New("only a person can approve a call, in a terminal of their own")
	}
	a.progress("%s\nType yes to approve. Anything else refuses.", approval.Question)
	grant, said := ag.Grant, "Approved, once."
	if approval.MayBeRead {
		a.progress("Or type read if it only reads, as a search does, and you will not be asked about it again.")
	}
	answer, err := a.readAnswer(ctx)
	switch {
	case err != nil:
		return err
	case answer == skill.SaysRead && approval.MayBeRead:
		grant, said = ag.GrantAsRead, "Approved, and remembered as a read."
	case !isYes(answer):
		return a.deny(ag, id)
	}
	if err := grant(id); err != nil {
		return err
	}
	return a.print(approvalAnswer{id, true}, said+" Tell the agent to go on.")
}

// readAnswer returns the line that the person types, in lower case.
func (a *app) readAnswer(ctx context.Context) (string, error) {
	typed := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(a.stdin).ReadString('\n') // No answer is a no.
		typed <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case <-ctx.Done():
		return "", ctx.Err()
	case answer := <-typed:
		return answer, nil
	}
}

func isYes(answer string) bool { return answer == "yes" || answer == "y" }
