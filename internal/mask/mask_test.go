package mask

import (
	"encoding/base64"
	"fmt"
	"html"
	"io"
	"net/url"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestEverySpellingOfASecretIsHidden(t *testing.T) {
	t.Parallel()
	const secret = `s%3Agull+"wing"  <7>/é`
	for mark, m := range map[string]*Masker{Mark: New(secret), TypedMark: Typed(secret)} {
		for _, spelling := range []string{
			secret,
			url.QueryEscape(secret),
			url.PathEscape(secret),
			html.EscapeString(url.PathEscape(secret)),
			base64.StdEncoding.EncodeToString([]byte(secret)),
			`s%3Agull+\"wing\"  \u003c7>\/\u00e9`,
			`s%3Agull+"wing" <7>/é`,
			`s:gull+"wing"  <7>/é`,
			`s:gull "wing"  <7>/é`,
		} {
			require.Equal(t, "a"+mark+"z", m.Text("a"+spelling+"z"), spelling)
		}
	}
}

func TestAShortSecretIsHiddenInsideAWordOnlyIfItWasTyped(t *testing.T) {
	t.Parallel()
	require.Equal(t, "PIN4821 [from vault]", New("4821").Text("PIN4821 4821"))
	require.Equal(t, "PIN[secret] [secret]", Typed("4821").Text("PIN4821 4821"))
	require.Equal(t, "x[secret]", Typed("a  b").Text("xa b"))
	require.False(t, Typed("482").Finds("482"))
}

func TestJoinedMaskersHideOverlappingSecretsWhole(t *testing.T) {
	t.Parallel()
	m := Join(nil, New("gull-wing"), Typed("gull-wing", "red-gull-wing-42", "vault", "secret"))
	masked := m.Text("gull-wing, red-gull-wing-42")
	require.Equal(t, "[from vault], [secret]", masked)
	require.Equal(t, masked, m.Text(masked))
	require.Nil(t, Join(New(), Typed()))
}

func TestAMaskedErrorKeepsItsCause(t *testing.T) {
	t.Parallel()
	err := New("gull-wing").Error(fmt.Errorf("read gull-wing: %w", io.EOF))
	require.EqualError(t, err, "read [from vault]: EOF")
	require.ErrorIs(t, err, io.EOF)
	require.NoError(t, New("gull-wing").Error(nil))
}
