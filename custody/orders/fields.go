package orders

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/x402/chain"
)

const maxValueRunes = 500

// A field is one line of an order. It points at its value, so the same list both writes and reads the text.
type field struct {
	name string
	text func() string
	set  func(text string) error
}

// read refuses whatever could make a text look different from what it says, such as an escape or a change of direction.
func (f field) read(text string) error {
	isHidden := func(r rune) bool { return !unicode.IsGraphic(r) }
	isLine := utf8.ValidString(text) && !strings.ContainsFunc(text, isHidden) && utf8.RuneCountInString(text) <= maxValueRunes
	if text == "" || !isLine {
		return fmt.Errorf("give the %s, as one line of at most %d characters", strings.ToLower(f.name), maxValueRunes)
	}
	if err := f.set(text); err != nil {
		return fmt.Errorf("%s: %w", strings.ToLower(f.name), err)
	}
	return nil
}

func parsed[T any](name string, value *T, format func(T) string, parse func(string) (T, error)) field {
	return field{name, func() string { return format(*value) }, func(text string) (err error) {
		*value, err = parse(text)
		return err
	}}
}

func checked[T ~string](name string, value *T, check func(string) error) field {
	return parsed(name, value, func(v T) string { return string(v) }, func(text string) (T, error) { return T(text), check(text) })
}

func line(name string, value *string) field {
	return checked(name, value, func(string) error { return nil })
}

var wordPattern = regexp.MustCompile(`^[^\pZ]+$`)

func word[T ~string](name string, value *T) field {
	return checked(name, value, func(text string) error {
		if !wordPattern.MatchString(text) {
			return fmt.Errorf("%.100q is not one word", text)
		}
		return nil
	})
}

func network(value *string) field {
	return checked("Network", value, func(text string) error {
		if _, err := chain.FamilyOf(text); err != nil || !wordPattern.MatchString(text) {
			return fmt.Errorf("%.100q is not a known network's CAIP-2 id", text)
		}
		return nil
	})
}

func limitName(value *Limit) field {
	return checked("Limit", value, func(text string) error {
		if !slices.Contains(Limits, Limit(text)) {
			return fmt.Errorf("%.100q is none of %v", text, Limits)
		}
		return nil
	})
}

func moment(name string, value *time.Time) field {
	return parsed(name, value, func(t time.Time) string { return t.UTC().Format(time.RFC3339) },
		func(text string) (time.Time, error) { return time.Parse(time.RFC3339, text) })
}

func count(name string, value *int64) field {
	return parsed(name, value, func(n int64) string { return strconv.FormatInt(n, 10) }, func(text string) (int64, error) {
		n, err := strconv.ParseInt(text, 10, 64)
		if err != nil || n < 0 {
			return 0, fmt.Errorf("%.100q is not a whole number", text)
		}
		return n, nil
	})
}

func amountOrZero(value *usdc.Amount) field {
	return parsed("Amount", value, usdc.Amount.String, usdc.Parse)
}

func amount(value *usdc.Amount) field {
	return parsed("Amount", value, usdc.Amount.String, func(text string) (usdc.Amount, error) {
		amount, err := usdc.Parse(text)
		if err == nil && amount == 0 {
			err = errors.New("it must be more than $0")
		}
		return amount, err
	})
}

func address(name string, value *chain.Address) field {
	return parsed(name, value, chain.Address.String, func(text string) (chain.Address, error) {
		address, err := chain.ParseAddress(text)
		if err == nil && address.IsZero() {
			err = fmt.Errorf("%s is nobody's address", text)
		}
		return address, err
	})
}

func wallet(name string, value *chain.Address) field {
	return parsed(name, value, chain.Address.String, parseWallet)
}

func parseWallet(text string) (chain.Address, error) {
	wallet, err := chain.ParseAddress(text)
	if err != nil || wallet.IsZero() || !wallet.CanSign() {
		return wallet, fmt.Errorf("%.100q is not a wallet's address", text)
	}
	return wallet, nil
}

func walletOrRevenue(name string, value *string) field {
	return checked(name, value, func(text string) (err error) {
		if text != Revenue {
			_, err = parseWallet(text)
		}
		return err
	})
}
