package extract

import (
	"errors"

	"github.com/PuerkitoBio/goquery"
)

// maxResultBytes is four times the largest response. A small page can give far more than it
// holds: each row repeats its headers, each link the page's address, and nested rows their text.
const maxResultBytes = 64 << 20

// ErrTooLarge means that extraction stopped because its result was too large.
var ErrTooLarge = errors.New("what the skill reads from the response is larger than 64 MiB")

// A byteBudget counts the bytes that one extraction has produced.
type byteBudget int

func (t *byteBudget) add(text string) string {
	*t += byteBudget(len(text))
	return text
}

func (t *byteBudget) full() bool { return *t > maxResultBytes }

// text reads nothing more once the byteBudget is full.
func (t *byteBudget) text(element *goquery.Selection) string {
	if t.full() {
		return ""
	}
	return t.add(VisibleText(element))
}

func (t *byteBudget) err() error {
	if t.full() {
		return ErrTooLarge
	}
	return nil
}
