package browser

import (
	"fmt"
	"strings"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/internal/mask"
	"github.com/wayfare-market/wayfare/skill/sensitive"
)

// masker hides the vault's secrets, the browser's session tokens, and what was typed into secret fields.
func (t *Tab) masker() *mask.Masker {
	return mask.Join(t.logins.Masker(), mask.New(t.Capture.Tokens()...), mask.Typed(t.Capture.Secrets()...))
}

// Mask hides every secret in a text that the page showed. Call it before the text is cut short.
func (t *Tab) Mask(text string) string { return t.masker().Text(text) }

var parameter = lazyregexp.New(`[?&;#]([\w.\[\]-]+)=([^\s&;#"\]]+)`)

// Masking returns Mask for what a caller is shown while it works, as the secrets stand now. It also hides the
// parameters of addresses that hold a token, such as a link's signature, which the browser keeps nowhere else.
func (t *Tab) Masking() func(text string) string {
	masker := t.masker()
	return func(text string) string {
		return parameter().ReplaceAllStringFunc(masker.Text(text), func(pair string) string {
			name, value, _ := strings.Cut(pair, "=")
			isToken := sensitive.IsSecretName(name[1:]) && len(value) >= mask.Distinct && strings.ContainsAny(value, "0123456789")
			if isMasked := value[0] == '['; isMasked || !isToken && !sensitive.MayBeSignInPassword(name[1:]) {
				return pair
			}
			return name + "=" + mask.TypedMark
		})
	}
}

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
