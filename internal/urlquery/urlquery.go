// Package urlquery reads the query of an address, also where semicolons separate its parameters, as in gitweb's
// ?p=rope.git;a=log. The standard library drops every parameter that holds a semicolon, which makes different
// addresses look equal.
package urlquery

import (
	"net/url"
	"strings"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
)

var semicolonPairs = lazyregexp.New(`^[\w.-]+=[^&;=]*(;[\w.-]+=[^&;=]*)+;?$`)

// Separator returns ";" if the query is nothing but name=value pairs with semicolons between them, and otherwise "&".
// In tags=rope;tar the semicolon is part of the value.
func Separator(query string) string {
	if strings.Contains(query, ";") && semicolonPairs().MatchString(query) {
		return ";"
	}
	return "&"
}

// Parse returns the parameters of a query, without those that have a broken escape.
func Parse(query string) url.Values {
	semicolon := "%3B"
	if Separator(query) == ";" {
		semicolon = "&"
	}
	values, _ := url.ParseQuery(strings.ReplaceAll(query, ";", semicolon)) // What can be read is returned.
	return values
}

// Of returns the parameters of an address.
func Of(address *url.URL) url.Values { return Parse(address.RawQuery) }
