package encoded_test

import (
	"encoding/base64"
	"net/url"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/internal/encoded"
)

func TestAValueIsReadThroughNestedEncodings(t *testing.T) {
	const record = `{"town":"K\u00f6ln"}`
	inBase64 := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
	for _, value := range []string{
		url.QueryEscape("j:" + record), "base64-" + inBase64(record), inBase64("{\n\t\"town\": \"Köln\"\n}"),
		`{"page":1}` + "\n" + record, url.QueryEscape(`{"filter":"` + inBase64(record) + `"}`),
	} {
		require.Contains(t, encoded.Readings(value), "Köln", value)
	}
}
