package replay

import (
	"context"
	"net/url"
	"slices"

	"github.com/wayfare-market/wayfare/internal/cookies"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/skill/template"
)

// renderFirst fills a step's request as it is first sent. What only a refusal can give is left out.
func renderFirst(step skill.Step, lookup extract.Lookup) (Request, error) {
	if step.Handout == 0 {
		return render(step, lookup)
	}
	isAwaited := func(ref template.Ref) bool {
		if ref.Scope == template.Cookie {
			_, err := lookup(ref)
			return err != nil
		}
		return ref.Scope == template.Bind &&
			slices.ContainsFunc(step.Bind, func(b skill.Binding) bool { return b.InRefusal && b.Name == ref.Name })
	}
	without := func(pairs []skill.Pair) []skill.Pair {
		return slices.DeleteFunc(slices.Clone(pairs), func(p skill.Pair) bool {
			return slices.ContainsFunc(template.Refs(p.Value), isAwaited)
		})
	}
	first := step
	first.Query, first.Headers = without(step.Query), without(step.Headers)
	if step.Body != nil {
		first.Body = new(*step.Body)
		first.Body.Fields = without(step.Body.Fields)
	}
	return render(first, func(ref template.Ref) (string, error) {
		if isAwaited(ref) {
			return "", nil
		}
		return lookup(ref)
	})
}

// exchangeWithToken sends a request. If the site refuses it and hands out a token, it sends it once more with that.
// A request that the site may have handled is never sent again.
func exchangeWithToken(ctx context.Context, x *run, step preparedStep, request Request) (*extract.Doc, error) {
	doc, err := x.exchange(ctx, step, request)
	if err != nil || doc.Status != step.Handout || x.stepWrote || IsChallenge(doc) {
		return doc, err
	}
	// After a redirect, the refusal is of another request than the step's.
	if sent, err := url.Parse(request.URL); err != nil || *sent != *doc.URL {
		return doc, nil //nolint:nilerr // The address was parsed before it was sent.
	}
	handedOut := len(cookies.SetBy(doc.Header)) > 0
	for _, binding := range step.Bind {
		if !binding.InRefusal {
			continue
		}
		token, err := x.bind(ctx, doc, step, binding)
		if err != nil {
			return doc, nil //nolint:nilerr // With no token it is an ordinary refusal, and is judged as one.
		}
		x.bound[binding.Name], handedOut = token, true
	}
	if !handedOut {
		return doc, nil
	}
	again, err := render(x.withoutUnset(step.Step), x.lookup(step.Step))
	if err != nil {
		return nil, err
	}
	if request.isLink {
		again.URL = request.URL
	}
	return x.exchange(ctx, step, again)
}
