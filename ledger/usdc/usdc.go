// Package usdc is the amount type. Money is always a whole number of
// micro-USDC; decimals appear only when people read or type it.
package usdc

import (
	"fmt"
	"math/bits"
	"regexp"
	"strings"

	"github.com/shopspring/decimal"
)

// An Amount is a number of micro-USDC. In JSON it is that integer.
type Amount int64

// Decimals is the number of decimal places of USDC.
const Decimals = 6

// Common amounts.
const (
	Cent   Amount = 10_000
	Dollar Amount = 1_000_000
)

var dollars = regexp.MustCompile(`^(\d{1,12}(\.\d*)?|\.\d+)$`)

// Parse reads dollars, such as "0.25" or "$1". It refuses a fraction of a
// micro-USDC rather than round it, and a comma, which means different things
// in different countries.
func Parse(text string) (Amount, error) {
	number := strings.TrimPrefix(strings.TrimSpace(text), "$")
	value, err := decimal.NewFromString(number)
	if err != nil || !dollars.MatchString(number) {
		return 0, fmt.Errorf("%q is not an amount: write dollars with a decimal point, such as 0.25", text)
	}
	micro := value.Shift(Decimals)
	if !micro.IsInteger() {
		return 0, fmt.Errorf("%q is too precise: USDC has %d decimal places", text, Decimals)
	}
	return Amount(micro.IntPart()), nil
}

// Set reads dollars as Parse does, which makes an Amount a [flag.Value].
func (a *Amount) Set(text string) (err error) {
	*a, err = Parse(text)
	return err
}

// Decimal is the amount in dollars with all six places, such as "0.001000".
func (a Amount) Decimal() string {
	return decimal.New(int64(a), -Decimals).StringFixed(Decimals)
}

// String is the exact amount for a person, such as "$1.50" or "$0.0012".
func (a Amount) String() string {
	text, negative := strings.CutPrefix(a.Decimal(), "-")
	cents := len(text) - Decimals + 2
	text = "$" + text[:cents] + strings.TrimRight(text[cents:], "0")
	if negative {
		return "-" + text
	}
	return text
}

// Portion is part/whole of a, rounded down. It panics unless a is not negative
// and 0 <= part <= whole, since such a split would create money.
func (a Amount) Portion(part, whole int64) Amount {
	if a < 0 || part < 0 || part > whole || whole == 0 {
		panic(fmt.Sprintf("usdc: %d/%d is no portion of %s", part, whole, a))
	}
	high, low := bits.Mul64(uint64(a), uint64(part))
	quotient, _ := bits.Div64(high, low, uint64(whole))
	return Amount(quotient)
}
