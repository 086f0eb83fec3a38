package browser

import (
	"fmt"

	"github.com/wayfare-market/wayfare/internal/mask"
)

// masker hides the vault's secrets, the browser's session tokens, and what was typed into secret fields.
func (t *Tab) masker() *mask.Masker {
	return mask.Join(t.logins.Masker(), mask.New(t.Capture.Tokens()...), mask.Typed(t.Capture.Secrets()...))
}

// Mask hides every secret in a text that the page showed. Call it before the text is cut short.
func (t *Tab) Mask(text string) string { return t.masker().Text(text) }

func (t *Tab) holdsSecret(text string) bool { return t.masker().Finds(text) }

// MaskError hides every secret in an error's message, and adds why a request was held back, if one was.
func (t *Tab) MaskError(err error) error {
	if err == nil {
		return nil
	}
	if withheld := t.Capture.Withheld(); withheld != nil {
		err = fmt.Errorf("%w; a request was held back: %w", err, withheld)
	}
	return t.masker().Error(err)
}
