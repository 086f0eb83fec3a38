package amend_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/skill/amend"
)

func TestOnlyWhatTheChangeNamesIsChanged(t *testing.T) {
	t.Parallel()
	const row = `{"etag":"x","name":"a","tags":["old"]}`
	const document = `{"big":12345678901234567890,"rows":[` + row + `,{"name":"b"}]}`
	sent, err := amend.Apply(document, row, `{"name":"<c>","tags":["new"],"etag":null}`)
	require.NoError(t, err)
	//nolint:testifylint // JSONEq would round the number, whose every digit must be kept.
	require.Equal(t, `{"big":12345678901234567890,"rows":[{"name":"<c>","tags":["old","new"]},{"name":"b"}]}`, sent)
}

func TestAChangeThatCouldLoseSomethingIsRefused(t *testing.T) {
	t.Parallel()
	for name, c := range map[string][3]string{
		"two equal rows":         {`[{"a":1},{"a":1}]`, `{"a":1}`, `{"a":2}`},
		"a row from elsewhere":   {`[{"a":1}]`, `{"a":3}`, `{"a":2}`},
		"a text for a list":      {`{"a":["x"]}`, "", `{"a":"y"}`},
		"a list for a text":      {`{"a":"x"}`, "", `{"a":["y"]}`},
		"an object for a number": {`{"a":1}`, "", `{"a":{"b":2}}`},
		"no JSON":                {`<p>`, "", `{}`},
	} {
		_, err := amend.Apply(c[0], c[1], c[2])
		require.Error(t, err, name)
	}
}
