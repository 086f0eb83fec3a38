package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/learn"
	"github.com/wayfare-market/wayfare/learn/capture"
	"github.com/wayfare-market/wayfare/marketplace/api"
)

// ErrNeedsDriver means that a bounty's task is more than a page to read or a plain form to fill.
var ErrNeedsDriver = errors.New("the task needs somebody to drive the browser")

// WorkBounty takes a bounty, learns it from two examples with nobody driving, and delivers.
// If that fails, it releases the lease. The lease is zero if none was taken.
func (a *Agent) WorkBounty(ctx context.Context, market api.Client, b api.Bounty) (api.Lease, error) {
	if learn.AsksToWrite(b.Intent) {
		return api.Lease{}, fmt.Errorf("%w: it may change something", ErrNeedsDriver)
	}
	shop, err := a.enterWorkshop(ctx, market, b.ID)
	if err != nil {
		return api.Lease{}, err
	}
	shop.workshop.unattended = true
	if err = a.learnUnattended(ctx, shop); err == nil {
		var lease api.Lease
		if lease, err = a.DeliverBounty(ctx, market, b.ID); err == nil {
			return lease, nil
		}
	}
	releasing, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
	defer cancel()
	lease, unreleased := a.ReleaseBounty(releasing, market, b.ID)
	return lease, errors.Join(err, unreleased)
}

func (a *Agent) learnUnattended(ctx context.Context, shop *Agent) error {
	ctx, cancel := context.WithDeadline(ctx, shop.workshop.EndsAt)
	defer cancel()
	for example := 1; example <= 2; example++ {
		p, err := a.openExample(ctx, shop, example)
		if err != nil {
			return err
		}
		if err = a.fillIn(ctx, p); err == nil {
			_, err = a.FinishPage(ctx, p.id, Finish{})
		}
		if err != nil {
			_ = a.ClosePage(p.id) // Finishing may have closed it.
			return err
		}
	}
	return nil
}

// fillIn types the inputs that the address does not hold, and submits them.
func (a *Agent) fillIn(ctx context.Context, p *pageSession) error {
	if wall := wallOf(p.view); wall != "" {
		return fmt.Errorf("the site shows a wall (%s)", wall)
	}
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(p.request.Inputs)), capture.Step{Value: p.request.URL}.Uses)
	actions, err := formActions(p.view.Fields, names)
	for _, action := range actions {
		if err == nil {
			_, err = a.Act(ctx, p.id, action)
		}
	}
	return err
}

// formActions guesses nothing: each input needs the one field of its name, or else is the one input of a search field.
func formActions(fields []capture.Field, names []string) (choices []Action, _ error) {
	var typing []Action
	for _, name := range names {
		field, found := fieldFor(fields, name, len(names) == 1)
		if !found {
			return nil, fmt.Errorf("%w: no one field of the page is for %s", ErrNeedsDriver, name)
		}
		fields = slices.DeleteFunc(slices.Clone(fields), func(other capture.Field) bool { return other.Ref == field.Ref })
		if field.Kind == "select" {
			choices = append(choices, Action{Kind: string(capture.Select), Ref: field.Ref, Value: "{" + name + "}"})
		} else {
			typing = append(typing, Action{Kind: string(capture.Fill), Ref: field.Ref, Value: "{" + name + "}"})
		}
	}
	if len(names) == 0 {
		return nil, nil
	}
	// Enter submits the form of the field that was filled last.
	return slices.Concat(choices, typing, []Action{{Kind: string(capture.Press), Value: "Enter"}}), nil
}

var (
	searchWords = words.NewSet("q query search keyword keywords find term")
	fieldKinds  = strings.Fields("text search textbox searchbox number date select")
)

func fieldFor(fields []capture.Field, name string, alone bool) (capture.Field, bool) {
	spelt := func(text string) string { return strings.Join(words.Of(text), " ") }
	tests := []func(capture.Field) bool{
		func(f capture.Field) bool { return spelt(f.Name) == spelt(name) },
		func(f capture.Field) bool { return strings.Contains(" "+spelt(f.Label)+" ", " "+spelt(name)+" ") },
	}
	if alone {
		tests = append(tests,
			func(f capture.Field) bool {
				return searchWords.In(f.Name+" "+f.Label) || strings.HasPrefix(f.Kind, "search")
			},
			func(f capture.Field) bool { return !f.Aside && f.Kind != "select" })
	}
	for _, fits := range tests {
		fitting := slices.DeleteFunc(slices.Clone(fields), func(f capture.Field) bool { return !slices.Contains(fieldKinds, f.Kind) || !fits(f) })
		// The page's own field comes before that of its menus.
		own := slices.DeleteFunc(slices.Clone(fitting), func(f capture.Field) bool { return f.Aside })
		switch cmp.Or(len(own), len(fitting)) {
		case 0:
		case 1:
			return append(own, fitting...)[0], true
		default:
			return capture.Field{}, false
		}
	}
	return capture.Field{}, false
}
