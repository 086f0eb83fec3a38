package agent

import (
	"fmt"
	"net/url"
	"strings"

	"github.com/wayfare-market/wayfare/internal/mask"
	"github.com/wayfare-market/wayfare/internal/words"
)

func (t *tab) mask(text string) string {
	// A shorter one would be found all over any page, which would give it away.
	const minBytes = 4
	var pairs []string
	for _, secret := range t.browser.Secrets() {
		if len(secret) >= minBytes {
			for _, spelling := range []string{secret, url.QueryEscape(secret), url.PathEscape(secret), words.Squeeze(secret)} {
				if spelling != "" {
					pairs = append(pairs, spelling, "[secret]")
				}
			}
		}
	}
	return strings.NewReplacer(pairs...).Replace(mask.New(withDecodings(t.browser.Tokens())...).Text(t.agent.mask(text)))
}

func (t *tab) holdsSecret(text string) bool { return t.mask(text) != text }

// A maskedError can still be told by its kind.
type maskedError struct {
	text  string
	cause error
}

func (e maskedError) Error() string { return e.text }
func (e maskedError) Unwrap() error { return e.cause }

func (t *tab) maskError(err error) error {
	if err == nil {
		return nil
	}
	if withheld := t.browser.Withheld(); withheld != nil {
		err = fmt.Errorf("%w; a request was held back: %w", err, withheld)
	}
	return maskedError{t.mask(err.Error()), err}
}
