package har_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/learn/har"
)

func TestACachedScriptOfASignedInUserIsNotAGuests(t *testing.T) {
	t.Parallel()
	script := func(address string) string {
		return `{"request":{"method":"GET","url":"` + address + `"},` +
			`"response":{"status":200,"content":{"text":"start()","mimeType":"text/javascript"}}}`
	}
	for _, header := range []string{`"Cookie","value":"session=k3J9x0Qm7Zp2Lw8R"`, `"Authorization","value":"Basic a2VlcGVyOnB3"`} {
		file, err := har.Read(strings.NewReader(archiveOf(
			script("https://a.example/before.js"),
			posted(`"headers":[{"name":`+header+`}]`),
			script("https://a.example/settings.js"),
			script("https://cdn.example/library.js"),
			script("chrome-extension://abc/settings.js"),
		)))
		require.NoError(t, err)
		var guests []string
		for _, x := range file.Recording.Scripts {
			if !decode.MayBeForOneUser(x) {
				guests = append(guests, x.URL)
			}
		}
		require.Equal(t, []string{"https://a.example/before.js", "https://cdn.example/library.js"}, guests)
	}
}
