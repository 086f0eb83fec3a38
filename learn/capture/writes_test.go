package capture

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestRecordsTheLabelOfAClickJustBeforeItsRequest(t *testing.T) {
	s := newSite(t)
	s.page("/{$}", `<button onclick="fetch('/api/z').then(r => r.text()).then(t => out.textContent = t)"><b>Kaydet</b></button><p id="out"></p>`)
	session := start(t, Options{})
	do(t, session, "goto "+s.url, "click b")
	recording := finish(t, session, "#out with for").Recording
	require.Len(t, recording.Clicks, 1)
	require.Equal(t, "Kaydet", recording.Clicks[0].Label)
	require.False(t, recording.Clicks[0].MayBeName)
	after := exchange(t, recording, "/api/z").Started.Sub(recording.Clicks[0].At)
	require.True(t, after > -20*time.Millisecond && after < 2*time.Second, "the request started %s after the click", after)
}

func TestRecordsTheLabelAndValueOfAChosenOption(t *testing.T) {
	s := newSite(t)
	s.page("/{$}", `<select onchange="out.textContent = 'chosen'"><option>-<option value="7">Harbour</select><p id="out"></p>`)
	session := start(t, Options{})
	do(t, session, "goto "+s.url, "select select with Harbour")
	clicks := finish(t, session, "#out with chosen").Recording.Clicks
	require.Len(t, clicks, 1)
	require.Equal(t, []string{"Harbour", "7"}, []string{clicks[0].Label, clicks[0].Value})
}
