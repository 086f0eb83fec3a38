package scan

import (
	"math/big"
	"regexp"
	"strconv"
	"strings"

	"github.com/wayfare-market/wayfare/internal/words"
)

var (
	email = regexp.MustCompile(`([\w.+-]+)@((?:[A-Za-z0-9-]+\.)+[A-Za-z]{2,})\b`)
	// notAMailDomain matches the domains that are reserved for examples, and file extensions, as in logo@2x.png.
	notAMailDomain = regexp.MustCompile(`(?i)(^|\.)(example\.(com|org|net)|example|test|invalid|` +
		`png|jpe?g|gif|svg|webp|js|css|json)$`)
	roleMailbox = regexp.MustCompile(`(?i)^(info|support|contact|sales|help|hello|press|no-?reply)$`)

	internationalPhone = regexp.MustCompile(`(?:^|[^\w.+)])\+[1-9](?:[ ()-]{0,2}\d){9,14}(?:$|[^\w])`)
	localPhone         = regexp.MustCompile(`(?:\(\d{3}\) ?|\b\d{3}[.-])\d{3}[.-]\d{4}\b`)
	phoneValue         = regexp.MustCompile(`^\+?(?:[ ().-]{0,2}\d){7,15}$`)
	socialSecurity     = regexp.MustCompile(`(?:^|[^\w-])\d{3}-\d\d-\d{4}(?:$|[^\w-])`)
	card               = regexp.MustCompile(`(?:^|[^\w.-])((?:4\d{3}|5[1-5]\d\d|2[2-7]\d\d|6011|65\d\d)(?:[ -]?\d{4}){3}|` +
		`3[47]\d\d[ -]?\d{6}[ -]?\d{5})\b`)
	iban = regexp.MustCompile(`\b[A-Z]{2}\d\d(?: ?[A-Z0-9]{4}){2,7}(?: ?[A-Z0-9]{1,3})?\b`)

	phoneNames = words.NewSet("phone mobile tel telephone msisdn")
	idNames    = words.NewSet("id ids sku isbn ean upc")
	// A value under one of these names is seldom a fair public example, as a city or a user's handle may be.
	privateNames = words.NewSet("ssn passport dob birthday birthdate iban street")
)

func (r *report) checkPersonal(t text, plain string) {
	found := func(kind string, sure bool) {
		if sure {
			r.refuse("%s holds %s", t.place, kind)
		} else {
			r.warn(maybePersonal)
		}
	}
	for _, m := range email.FindAllStringSubmatch(plain, -1) {
		if !notAMailDomain.MatchString(m[2]) {
			found("an email address", !roleMailbox.MatchString(m[1]))
		}
	}
	// An id can look like any of these numbers, and one in ten passes a card's checksum by chance. So a match under a
	// name such as id or sku is only a warning.
	isID := idNames.In(t.name)
	isNamedPhone := phoneNames.In(t.name) && phoneValue.MatchString(plain)
	if internationalPhone.MatchString(plain) || localPhone.MatchString(plain) || isNamedPhone {
		found("a phone number", !isID)
	}
	if socialSecurity.MatchString(plain) {
		found("a social security number", !isID)
	}
	for _, m := range card.FindAllStringSubmatch(plain, -1) {
		if passesLuhn(separators.Replace(m[1])) {
			found("a card number", !isID)
		}
	}
	for _, number := range iban.FindAllString(plain, -1) {
		if isIBAN(separators.Replace(number)) {
			found("a bank account number", !isID)
		}
	}
	if privateNames.In(t.name) && !isFlag(plain) && !strings.Contains(plain, placeholder) {
		r.warn(maybePersonal)
	}
}

var separators = strings.NewReplacer(" ", "", "-", "")

func passesLuhn(digits string) bool {
	sum := 0
	for i := range len(digits) {
		digit := int(digits[len(digits)-1-i]-'0') << (i % 2)
		sum += digit/10 + digit%10
	}
	return sum%10 == 0
}

// isIBAN applies the check of ISO 13616.
func isIBAN(text string) bool {
	var digits strings.Builder
	for _, char := range text[4:] + text[:4] {
		value, _ := strconv.ParseInt(string(char), 36, 0) // The pattern admits only letters and digits.
		digits.WriteString(strconv.FormatInt(value, 10))
	}
	number, _ := new(big.Int).SetString(digits.String(), 10)
	return len(text) >= 15 && number.Mod(number, big.NewInt(97)).Int64() == 1
}
