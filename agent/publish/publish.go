// Package publish offers skills to a market: when the user asks, or unasked if they have turned sharing on.
//
// Only a skill's shape ever leaves. A value whose origin is unknown stops the publication until a look at the
// site, or the person, has settled it.
package publish

import (
	"context"
	"fmt"
	"time"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/agent/markets"
	"github.com/wayfare-market/wayfare/internal/pause"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/sharing"
)

// A Pacer waits until a skill's site may be called again.
type Pacer interface {
	Wait(ctx context.Context, s *skill.Skill, settings home.Settings) error
}

// A Publisher offers skills to markets.
type Publisher struct {
	home    *home.Home
	library *library.Library
	markets *markets.Gateway
	pacer   Pacer
	site    library.Site
}

// New returns a Publisher. It reads and writes nothing.
func New(h *home.Home, lib *library.Library, gateway *markets.Gateway, pacer Pacer) *Publisher {
	return &Publisher{home: h, library: lib, markets: gateway, pacer: pacer}
}

// Publish offers an installed skill's shape to a market on terms, whose YAML it fills in, and waits for the verdict.
// If a look at the site leaves any value unsettled, it sends nothing and returns an *UnsettledError.
func (p *Publisher) Publish(ctx context.Context, market api.Client, id string, terms api.PublishRequest) (api.Submission, error) {
	s, err := p.Settle(ctx, id, terms.Probe)
	if err != nil {
		return api.Submission{}, err
	}
	if unsettled := sharing.Unsettled(s); len(unsettled) > 0 && !s.Rendered {
		return api.Submission{}, fmt.Errorf("publish %s: %w", id, &UnsettledError{unsettled})
	}
	entry, err := p.Entry(id)
	if err != nil {
		return api.Submission{}, err
	}
	shape, err := p.Shape(s)
	if err != nil {
		return api.Submission{}, err
	}
	// A repaired skill has other requests than its listing, and so another derived id. It is submitted as a new version
	// of that listing.
	if listed := p.library.Usages().ListedID(entry); terms.Replaces == "" && listed != "" && listed != shape.ID() {
		if l, err := market.Listing(ctx, listed); err == nil && l.Health.State != api.SkillWithdrawn {
			terms.Replaces = listed
		}
	}
	submission, err := submit(ctx, market, shape, terms)
	polls := pause.Polls(25*time.Millisecond, 2*time.Second)
	for err == nil && submission.State == api.SubmissionPending {
		if err = polls.Wait(ctx); err == nil {
			submission, err = market.Submission(ctx, submission.ID)
		}
	}
	if err != nil {
		return submission, fmt.Errorf("publish %s: %w", id, err)
	}
	p.library.Usages().NotePublished(entry, submission)
	return submission, nil
}

// submit is the one way by which a skill reaches a market's review, and it takes nothing but a shape.
func submit(ctx context.Context, market api.Client, shape sharing.Shape, terms api.PublishRequest) (_ api.Submission, err error) {
	if terms.YAML, err = SourceOf(shape); err != nil {
		return api.Submission{}, err
	}
	return market.Publish(ctx, terms)
}

// SourceOf returns the YAML of a shape that can work for somebody else.
func SourceOf(shape sharing.Shape) (string, error) {
	if err := shape.Complete(); err != nil {
		return "", err
	}
	text, err := shape.Marshal()
	return string(text), err
}
