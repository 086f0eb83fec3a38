package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/agent/approval"
	"github.com/wayfare-market/wayfare/skill"
)

// approveCommands answer the calls that agents have asked to make.
type approveCommands struct {
	term      *terminal
	approvals *approval.Store
}

type approvalList struct {
	Approvals []approval.Approval `json:"approvals"`
}

func (g approveCommands) approveCommand() *cobra.Command {
	var deny bool
	cmd := &cobra.Command{
		Use:   "approve [CALL]",
		Short: "Allow or refuse a call that an agent has asked to make",
		Long: `Allow or refuse a call that an agent has asked to make.

With no CALL, it lists those that are waiting. With one, it shows what would change
and asks you, so it needs a terminal. The agent then resumes the call.`,
		Example: `  wayfare approve
  wayfare approve k3xq7mz2ab4d
  wayfare approve k3xq7mz2ab4d --deny`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case len(args) == 0 && deny:
				return usageError{errors.New("--deny needs a call")}
			case len(args) == 0:
				return g.listApprovals()
			case deny:
				return g.deny(args[0])
			}
			return g.askApproval(cmd.Context(), args[0])
		},
	}
	cmd.Flags().BoolVar(&deny, "deny", false, "refuse the call")
	return cmd
}

func (g approveCommands) listApprovals() error {
	approvals, err := g.approvals.List()
	if err != nil {
		return err
	}
	if len(approvals) == 0 {
		return g.term.print(approvalList{approvals}, "No call is waiting.")
	}
	var lines []string
	for _, p := range approvals {
		state := "waiting"
		if p.Approved {
			state = "approved"
		}
		lines = append(lines,
			fmt.Sprintf("%s  %s until %s  %s  %s", p.ID, state, p.ExpiresAt.Local().Format(time.TimeOnly), p.Site, p.Skill))
	}
	return g.term.print(approvalList{approvals}, plainLines(lines))
}

type approvalAnswer struct {
	Call     string `json:"call"`
	Approved bool   `json:"approved"`
}

func (g approveCommands) deny(id string) error {
	if err := g.approvals.Deny(id); err != nil {
		return err
	}
	return g.term.print(approvalAnswer{Call: id}, "Refused. The call will not be made.")
}

// askApproval needs a terminal. It has no flag for yes and reads no pipe, since an agent with a shell could supply
// either.
func (g approveCommands) askApproval(ctx context.Context, id string) error {
	call, err := g.approvals.Get(id)
	if err != nil {
		return err
	}
	if !isTerminal(g.term.stdin) {
		return errors.New("only a person can approve a call, in a terminal of their own")
	}
	g.term.progress("%s\nType yes to approve. Anything else refuses.", call.Question)
	grant, said := g.approvals.Grant, "Approved, once."
	if call.MayBeRead {
		g.term.progress("Or type read if it only reads, as a search does, and you will not be asked about it again.")
	}
	answer, err := g.term.readAnswer(ctx)
	switch {
	case err != nil:
		return err
	case answer == skill.SaysRead && call.MayBeRead:
		grant, said = g.approvals.GrantAsRead, "Approved, and remembered as a read."
	case !isYes(answer):
		return g.deny(id)
	}
	if err := grant(id); err != nil {
		return err
	}
	return g.term.print(approvalAnswer{id, true}, said+" Tell the agent to go on.")
}

// readAnswer returns the line that the person types, in lower case.
func (t *terminal) readAnswer(ctx context.Context) (string, error) {
	typed := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(t.stdin).ReadString('\n') // No answer is a no.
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
