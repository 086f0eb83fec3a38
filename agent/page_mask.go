package agent

import (
	"fmt"

	"github.com/wayfare-market/wayfare/internal/mask"
)

// masker hides the vault's secrets, the browser's session tokens, and what was typed into secret fields.
func (t *tab) masker() *mask.Masker {
	return mask.Join(t.agent.masker(), mask.New(t.browser.Tokens()...), mask.Typed(t.browser.Secrets()...))
}

func (t *tab) mask(text string) string { return t.masker().Text(text) }

func (t *tab) holdsSecret(text string) bool { return t.masker().Finds(text) }

func (t *tab) maskError(err error) error {
	if err == nil {
		return nil
	}
	if withheld := t.browser.Withheld(); withheld != nil {
		err = fmt.Errorf("%w; a request was held back: %w", err, withheld)
	}
	return t.masker().Error(err)
}
