package bounty

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/wayfare-market/wayfare/agent/browser"
	"github.com/wayfare-market/wayfare/agent/teach"
	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/learn"
	"github.com/wayfare-market/wayfare/learn/capture"
	"github.com/wayfare-market/wayfare/marketplace/api"
)

// ErrNeedsDriver means that a bounty's task is more than a page to read or a plain form to fill.
var ErrNeedsDriver = errors.New("the task needs somebody to drive the browser")

// Work takes a bounty, learns it from two examples with nobody driving, and delivers.
// If that fails, it releases the lease. The lease is zero if none was taken.
func (w *Worker) Work(ctx context.Context, market api.Client, b api.Bounty) (api.Lease, error) {
	if learn.AsksToWrite(b.Intent) {
		return api.Lease{}, fmt.Errorf("%w: it may change something", ErrNeedsDriver)
	}
	space, err := w.enterWorkspace(ctx, market, b.ID)
	if err != nil {
		return api.Lease{}, err
	}
	space.unattended = true
	if err = w.learnUnattended(ctx, space); err == nil {
		var lease api.Lease
		if lease, err = w.Deliver(ctx, market, b.ID); err == nil {
			return lease, nil
		}
	}
	releasing, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
	defer cancel()
	lease, unreleased := w.Release(releasing, market, b.ID)
	return lease, errors.Join(err, unreleased)
}

func (w *Worker) learnUnattended(ctx context.Context, space *workspace) error {
	ctx, cancel := context.WithDeadline(ctx, space.EndsAt)
	defer cancel()
	for example := 1; example <= 2; example++ {
		p, err := space.openExample(ctx, example)
		if err != nil {
			return err
		}
		if err = w.fillIn(ctx, p); err == nil {
			_, err = w.pages.Finish(ctx, p.ID, teach.Finish{})
		}
		if err != nil {
			_ = w.pages.Close(p.ID) // Finishing may have closed it.
			return err
		}
	}
	return nil
}

// fillIn types the inputs that the address does not hold, and submits them.
func (w *Worker) fillIn(ctx context.Context, p *teach.Session) error {
	if wall := browser.GuestWallOf(p.View); wall != "" {
		return fmt.Errorf("the site shows a wall (%s)", wall)
	}
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(p.Request.Inputs)), capture.Step{Value: p.Request.URL}.Uses)
	actions, err := formActions(p.View.Fields, names)
	for _, action := range actions {
		if err == nil {
			_, err = w.pages.Act(ctx, p.ID, action)
		}
	}
	return err
}

// formActions returns the actions that fill a form with the named inputs. It never guesses: each input needs exactly
// one field that has its name or label. A lone input may also go into the search field.
func formActions(fields []capture.Field, names []string) (choices []teach.Action, _ error) {
	var typing []teach.Action
	for _, name := range names {
		field, found := fieldFor(fields, name, len(names) == 1)
		if !found {
			return nil, fmt.Errorf("%w: no one field of the page is for %s", ErrNeedsDriver, name)
		}
		fields = slices.DeleteFunc(slices.Clone(fields), func(other capture.Field) bool { return other.Ref == field.Ref })
		if field.Kind == "select" {
			choices = append(choices, teach.Action{Kind: string(capture.Select), Ref: field.Ref, Value: "{" + name + "}"})
		} else {
			typing = append(typing, teach.Action{Kind: string(capture.Fill), Ref: field.Ref, Value: "{" + name + "}"})
		}
	}
	if len(names) == 0 {
		return nil, nil
	}
	// Enter submits the form of the field that was filled last.
	return slices.Concat(choices, typing, []teach.Action{{Kind: string(capture.Press), Value: "Enter"}}), nil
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
		fitting := slices.DeleteFunc(slices.Clone(fields), func(f capture.Field) bool {
			return !slices.Contains(fieldKinds, f.Kind) || !fits(f)
		})
		// A field in the page's content is preferred to one in its header or menus.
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
