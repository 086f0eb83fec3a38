package capture

import (
	"context"

	"github.com/go-rod/rod"
)

// Markup returns the active tab's page as its scripts have left it, in HTML. It is not masked.
func (s *Session) Markup(ctx context.Context) (string, error) {
	bounded, cancel := context.WithTimeout(ctx, s.options.StepTimeout)
	defer cancel()
	value, err := s.evaluateIn(bounded, nil, rod.Eval(`() => document.documentElement.outerHTML`))
	if err != nil || value == nil {
		return "", s.explain(ctx, err)
	}
	return value.Value.Str(), nil
}
