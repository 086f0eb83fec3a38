package library

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/learn/capture"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/sharing"
)

// Accounts answers questions about the user's logins, and gives out none.
type Accounts interface {
	// SameLogin reports whether the user has saved one and the same login for two origins.
	SameLogin(a, b string) bool
	// IsUsername reports whether a text is the username that is saved for an origin.
	IsUsername(origin, text string) bool
	// HasLogin reports whether the user has saved any login for an origin.
	HasLogin(origin string) bool
}

// withoutPrivate keeps the values of the user's account at a skill's home from going to another installation.
func (ins Installations) withoutPrivate(away Entry, site Site) (*skill.Skill, error) {
	s, from, to := away.Skill, away.Route.From.Origin, away.Route.To.Origin
	mayGo := func(value string) bool {
		if !s.NeedsLogin() {
			// A guest has no account, so the value is one that the person typed. Only they may send it elsewhere.
			return site.ByPerson || from == to
		}
		// An installation that is given the home's own login, as a staging copy is, could read every such value there.
		return from == to || ins.lib.Accounts != nil && (ins.lib.Accounts.SameLogin(from, to) || ins.lib.Accounts.IsUsername(to, value))
	}
	lift := sharing.WithoutUnsettled
	if ins.isChosenByUser(away, site) {
		lift = func(s *skill.Skill) (*skill.Skill, []string, error) { return sharing.WithoutPrivate(s, mayGo) }
	}
	lifted, private, err := lift(s)
	if incomplete, ok := errors.AsType[*sharing.IncompleteError](err); ok {
		err = fmt.Errorf("%w; if it is not private, keep it when you export the skill", incomplete)
	}
	if err == nil && s.Rendered && ins.TaskOf(away).sendsAny(private, func(typed string) bool { return s.NeedsLogin() && !mayGo(typed) }) {
		err = errors.New("its steps in the browser hold a value of your own; teach it with that value as an input")
	}
	if err != nil {
		return nil, fmt.Errorf("%w: the skill cannot go to %s: %w", home.ErrInvalid, away.Where(), err)
	}
	return lifted, nil
}

// isChosenByUser is false for an origin that only a model or a page may have named.
func (ins Installations) isChosenByUser(away Entry, site Site) bool {
	to := away.Route.To.Origin
	return site.ByPerson || away.Route.From.Origin == to || ins.lib.Accounts != nil && ins.lib.Accounts.HasLogin(to)
}

// sendsAny reports whether a step opens or types one of the values, or types a fixed text that is private.
func (t Task) sendsAny(values []string, isPrivate func(typed string) bool) bool {
	return slices.ContainsFunc(t.Steps, func(step capture.Step) bool {
		types := step.Action == capture.Fill || step.Action == capture.Type
		holds := func(value string) bool { return strings.Contains(step.Value, value) }
		isFixed := !strings.Contains(step.Value, "{") && !slices.Contains([]string{"", "true", "false"}, step.Value)
		return (types || step.Action.OpensURL()) && slices.ContainsFunc(values, holds) || types && isFixed && isPrivate(step.Value)
	})
}
