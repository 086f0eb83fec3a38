package extract

import (
	"errors"

	"github.com/PuerkitoBio/goquery"
)

// maxResultBytes is four times the largest response. A small page can give far more than it
// holds: each row repeats its headers, each link the page's address, and nested rows their text.
const maxResultBytes = 64 << 20

// ErrTooLarge means that a reading was given up for its size.
var ErrTooLarge = errors.New("what the skill reads from the response is larger than 64 MiB")

// A tally counts the bytes that one reading has made.
type tally int

func (t *tally) add(text string) string {
	*t += tally(len(text))
	return text
}

func (t *tally) full() bool { return *t > maxResultBytes }

// text reads nothing more once the tally is full.
func (t *tally) text(element *goquery.Selection) string {
	if t.full() {
		return ""
	}
	return t.add(VisibleText(element))
}

func (t *tally) err() error {
	if t.full() {
		return ErrTooLarge
	}
	return nil
}
