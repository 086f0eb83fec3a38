package rows

import (
	"strings"

	"github.com/shopspring/decimal"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
)

// A quantity is a number with its currency or unit, if it has one.
type quantity struct {
	amount decimal.Decimal
	unit   string
}

const (
	currency = `[A-Z]{0,3}\p{Sc}|(?:USD|EUR|GBP|JPY|CHF|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|INR|CNY|BRL|MXN|kr|Rs)\.?`
	// The exponent is short, since comparing with 1e999999999 would write out all its digits.
	exponent = `[eE][-+]?\d{1,3}`
)

var (
	quantitySyntax = lazyregexp.New(`^([-+]?) ?(` + currency + `)? ?([-+]?)([.,]?\d(?:[\d.,' ]*\d)?)(` + exponent + `)?` +
		`(k\b|K\b|M\b|bn\b)?( ?[\pL\p{Sc}%°][\pL\p{Sc}/²³.]{0,15})?$`)
	withPoint = lazyregexp.New(`^(\d*|[1-9]\d{0,2}(,\d{3})+|[1-9]\d?(,\d\d)+,\d{3}|[1-9]\d{0,2}([' ]\d{3})+)(\.\d+)?$`)
	withComma = lazyregexp.New(`^(\d*|[1-9]\d{0,2}(\.\d{3})+|[1-9]\d{0,2}([' ]\d{3})+)(,\d+)?$`)

	typographic  = strings.NewReplacer("\u2212", "-", "\u2019", "'")
	pointToPlain = strings.NewReplacer(",", "", "'", "", " ", "")
	commaToPlain = strings.NewReplacer(".", "", "'", "", " ", "", ",", ".")

	powersOfTen = map[string]int32{"k": 3, "K": 3, "M": 6, "bn": 9}
	byteSizes   = map[string]int64{
		"B": 1, "byte": 1, "bytes": 1, "kB": 1e3, "KB": 1e3, "MB": 1e6, "GB": 1e9, "TB": 1e12,
		"KiB": 1 << 10, "MiB": 1 << 20, "GiB": 1 << 30, "TiB": 1 << 40,
	}
)

const (
	bytesUnit      = "byte"
	maxNumberBytes = 400
)

// readQuantity reads a number as a site writes it, given which mark is the decimal one.
func readQuantity(text, decimalMark string) (q quantity, ok bool) {
	if len(text) > maxNumberBytes {
		return q, false
	}
	text = typographic.Replace(tidy(text))
	// Accounts write a loss in brackets.
	if inner, opened := strings.CutPrefix(text, "("); opened && strings.HasSuffix(inner, ")") && strings.ContainsAny(inner, ".,$€£") {
		text = "-" + strings.TrimSuffix(inner, ")")
	}
	parts := quantitySyntax().FindStringSubmatch(text)
	if parts == nil {
		return q, false
	}
	sign, before, digits, power, scale, after := parts[1]+parts[3], parts[2], parts[4], parts[5], parts[6], strings.TrimSpace(parts[7])
	syntax, plain := withPoint(), pointToPlain
	if decimalMark == decimalComma {
		syntax, plain = withComma(), commaToPlain
	}
	if !syntax.MatchString(digits) {
		return q, false
	}
	amount, err := decimal.NewFromString(sign + "0" + plain.Replace(digits) + power)
	if err != nil {
		return q, false
	}
	q.amount = amount.Shift(powersOfTen[scale])
	if size, isSize := byteSizes[after]; isSize {
		return quantity{q.amount.Mul(decimal.NewFromInt(size)), bytesUnit}, true
	}
	if len(after) > len("ms") {
		after = strings.TrimSuffix(after, "s") // "1 point" and "2 points" have one unit.
	}
	q.unit = before + after
	return q, true
}

// tidy makes each run of white space, also the unbreakable kinds, one space.
func tidy(text string) string { return strings.Join(strings.Fields(text), " ") }
