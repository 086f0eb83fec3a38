package urlquery_test

import (
	"net/url"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/internal/urlquery"
)

func TestASemicolonSeparatesOnlyWholePairs(t *testing.T) {
	for query, want := range map[string]url.Values{
		"p=rope.git;a=log":     {"p": {"rope.git"}, "a": {"log"}},
		"p=a%3Bb;h=;":          {"p": {"a;b"}, "h": {""}},
		"tags=rope;tar":        {"tags": {"rope;tar"}},
		"filter=a==1;b==2":     {"filter": {"a==1;b==2"}},
		"style=a=1;b=2&page=3": {"style": {"a=1;b=2"}, "page": {"3"}},
		"a=%zz&b=1":            {"b": {"1"}},
	} {
		require.Equal(t, want, urlquery.Parse(query), query)
	}
}
