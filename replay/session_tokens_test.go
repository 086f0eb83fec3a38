package replay_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/internal/mask"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
)

func TestASignedInAnswerHoldsNoTokenOfItsSession(t *testing.T) {
	t.Parallel()
	// What stands between « and » must be masked, and nothing else.
	for _, text := range []string{
		"/admin/shaare/delete?id=3&token=«9f2c41d07be35a68c1f0» and again «9f2c41d07be35a68c1f0»",
		"http://HOST/pin?token=«9f2c41d07be35a68c1f0»#top",
		`<a href="/out?a=1&amp;sesskey=«QwErTyUiOp»">`,
		"/post.php?_wpnonce=«4be35a68c1»&post=12345678",
		"/go?csrf_token=«ab12%2Bcd34ef%3D»",
		"/go?to=%2Fdelete%3Fid%3D3%26token%3D«9f2c41d07be35a68c1f0»",
		"bound as «k7Pq2mXv9z»",
		"in a cookie as «c0ffee41d07be35a68c1»",
		"/list?page_token=9f2c41d07be35a68c1f0&token=ethereum&authenticity=certified",
		"https://files.example/a.pdf?token=9f2c41d07be35a68c1f0",
	} {
		s, _ := serve(t, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Set-Cookie", "state=%7B%22csrf%22%3A%22c0ffee41d07be35a68c1%22%7D")
			name, _ := json.Marshal(strings.NewReplacer("«", "", "»", "", "HOST", r.Host).Replace(text))
			fmt.Fprintf(w, `{"k":"k7Pq2mXv9z","items":[{"name":%s}]}`, name)
		})
		s.Steps[0].Headers = []skill.Pair{{Name: "X-Key", Value: "${vault.password}"}}
		s.Steps = append(s.Steps, s.Steps[0])
		s.Steps[0].Bind = []skill.Binding{{Name: "k", From: skill.Selector{In: skill.JSON, Path: "/k"}}}
		s.Steps[1].Query = []skill.Pair{{Name: "sesskey", Value: "${bind.k}"}}
		runner := replay.Runner{Credentials: secrets{s.Steps[0].Origin: "plum-otter-7"}}
		result := runner.Run(t.Context(), s, replay.Call{Confirm: true})
		var rows []struct{ Name string }
		require.NoError(t, json.Unmarshal(result.Result, &rows), result.Reason)
		want := regexp.MustCompile(`«.*?»`).ReplaceAllString(strings.ReplaceAll(text, "HOST", s.Site), mask.Mark)
		require.Equal(t, want, rows[0].Name)
	}
}
