package skill

import (
	"crypto/rand"
	"math/big"
	"strconv"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
)

var (
	numeral      = lazyregexp.New(`^-?\d+(\.\d+)?$`)
	isoDate      = lazyregexp.New(`^\d{4}-\d\d-\d\d`)
	nonsenseWord = lazyregexp.New(`^(?i:zq[bcdfghjklmnpqvwxz]{9})$`)
)

// Nonsense returns a value of the input's type, and in the form of given, that no site should know. It is random,
// so a site cannot be made to expect it. A boolean has no nonsense, and gets the opposite of given.
func (in Input) Nonsense(given string) string {
	below := func(n int64) int64 {
		drawn, _ := rand.Int(rand.Reader, big.NewInt(n)) // The system's source does not fail.
		return drawn.Int64()
	}
	switch {
	case in.Type == TypeBoolean:
		was, _ := strconv.ParseBool(given)
		return strconv.FormatBool(!was)
	case in.Type != TypeString || IsNumeral(given):
		return strconv.FormatInt(900_000_000+below(100_000_000), 10)
	case isoDate().MatchString(given):
		return strconv.FormatInt(2900+below(100), 10) + "-01-17" + given[len("2006-01-02"):]
	default:
		letters := []byte("zq")
		for range 9 {
			letters = append(letters, "bcdfghjklmnpqvwxz"[below(17)])
		}
		return string(letters)
	}
}

// IsNumeral reports whether text is a plain decimal number.
func IsNumeral(text string) bool { return numeral().MatchString(text) }

// IsNonsense reports whether text is a word that Nonsense made.
func IsNonsense(text string) bool { return nonsenseWord().MatchString(text) }

// OppositeNonsense turns a nonsense number or date into one from the other extreme. An input may be a bound such as
// a highest price, which a huge value leaves without effect. It reports false for a word.
func OppositeNonsense(nonsense string) (string, bool) {
	if isoDate().MatchString(nonsense) {
		return "1" + nonsense[1:], true
	}
	return "-" + nonsense, IsNumeral(nonsense)
}
