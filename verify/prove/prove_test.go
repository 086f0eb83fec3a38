package prove_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/learn"
	"github.com/wayfare-market/wayfare/learn/trace"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/verify/prove"
)

var forecasts = map[string]string{
	"oslo": "sleet showers easing", "bergen": "heavy rain all day", "tromso": "clear and bitterly cold",
}

const (
	withLinks = `<html><body><ul><li><a href="/forecast?city=oslo">oslo</a><li><a href="/forecast?city=bergen">bergen</a>` +
		`<li><a href="/forecast?city=tromso">tromso</a></ul></body></html>`
	withoutLinks = `<html><body><p>Forecasts for the coast</p></body></html>`
)

// A weatherSite gives a city's forecast, and notes which cities it was asked for.
type weatherSite struct {
	url, home string
	mu        sync.Mutex
	asked     []string
	// forecastFor returns an empty text for a city that is not found.
	forecastFor func(city string) string
	// clock, if set, adds a member that differs in every response.
	clock bool
}

func newWeatherSite(t *testing.T, home string) *weatherSite {
	t.Helper()
	site := &weatherSite{home: home, forecastFor: func(city string) string { return forecasts[city] }}
	server := httptest.NewServer(site)
	t.Cleanup(server.Close)
	site.url = server.URL
	return site
}

func (site *weatherSite) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	site.mu.Lock()
	defer site.mu.Unlock()
	if r.URL.Path == "/" {
		w.Header().Set("Content-Type", "text/html")
		fmt.Fprint(w, site.home)
		return
	}
	city := r.URL.Query().Get("city")
	site.asked = append(site.asked, city)
	body := map[string]string{"place": city, "forecast": site.forecastFor(city)}
	if body["forecast"] == "" {
		http.NotFound(w, r)
		return
	}
	if site.clock {
		body["served"] = fmt.Sprint(70000 + len(site.asked))
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(body)
}

// teachOslo records the forecast for Oslo, and learns from that.
func (site *weatherSite) teachOslo(t *testing.T) (*skill.Skill, prove.Example) {
	const city = "oslo"
	t.Helper()
	recording := trace.Recording{Inputs: map[string]string{"city": city}, Answer: forecasts[city]}
	for _, call := range [][2]string{{"document", "/"}, {"fetch", "/forecast?city=" + city}} {
		response := httptest.NewRecorder()
		site.ServeHTTP(response, httptest.NewRequest(http.MethodGet, call[1], nil))
		body, err := io.ReadAll(response.Body)
		require.NoError(t, err)
		recording.Exchanges = append(recording.Exchanges, trace.Exchange{
			Kind: call[0], Method: http.MethodGet, URL: site.url + call[1], Status: response.Code,
			ResponseHeader: response.Header(), ResponseBody: body,
		})
	}
	recordings := []trace.Recording{recording}
	skills, err := learn.Learn(recordings, "show a city's forecast")
	require.NoError(t, err)
	skills[0].Local.Offered = prove.Offered(skills[0], recordings)
	site.asked = nil
	return skills[0], prove.Example{Inputs: recording.Inputs, Recordings: recordings}
}

func run(ctx context.Context, s *skill.Skill, inputs map[string]string) replay.Result {
	return (&replay.Runner{SendsControls: true}).Run(ctx, s, replay.Call{Inputs: inputs})
}

func requireVerdict(t *testing.T, want skill.ProofVerdict, report prove.Report) {
	t.Helper()
	require.Equal(t, want, report.Skill.Local.Proof.Verdict, report.Skill.Local.Proof.Evidence)
}

func TestAReadIsProvenWithNonsenseAndAValueThatTheSiteLinksTo(t *testing.T) {
	t.Parallel()
	site := newWeatherSite(t, withLinks)
	s, example := site.teachOslo(t)
	report := prove.Read(t.Context(), run, s, example)
	requireVerdict(t, skill.Proven, report)
	require.True(t, skill.IsNonsense(site.asked[1]))
	require.Equal(t, "bergen", site.asked[2])
	require.Empty(t, report.Skill.Outcome.Like.FallsBack)
	require.Zero(t, s.Local.Proof, "the caller's skill is left alone")
}

func TestNoValueOfOursGoesWhereTheSiteOffersNone(t *testing.T) {
	t.Parallel()
	site := newWeatherSite(t, withoutLinks)
	s, example := site.teachOslo(t)
	report := prove.Read(t.Context(), run, s, example)
	requireVerdict(t, skill.Open, report)
	require.Equal(t, "city", report.Unsettled)
	require.Equal(t, []string{"oslo"}, site.asked)

	example.Others = map[string]string{"city": "tromso"}
	report = prove.Read(t.Context(), run, s, example)
	requireVerdict(t, skill.Proven, report)
	require.Contains(t, string(report.Other.Result), forecasts["tromso"])
	require.Subset(t, []string{"oslo", "tromso"}, site.asked)
}

func TestOnlyASearchBoxOrAPickedNameOffersAnInput(t *testing.T) {
	t.Parallel()
	s, example := newWeatherSite(t, withoutLinks).teachOslo(t)
	for name, c := range map[string]struct {
		typed   []trace.Typed
		clicks  []trace.Click
		offered bool
	}{
		"a search box":         {typed: []trace.Typed{{Value: "Oslo", Search: true}}, offered: true},
		"a box labelled so":    {typed: []trace.Typed{{Value: "oslo", Label: "Search cities"}}, offered: true},
		"a form that searches": {typed: []trace.Typed{{Value: "oslo", Label: "City", Button: "Search"}}, offered: true},
		"any other field":      {typed: []trace.Typed{{Value: "oslo", Label: "Your city"}}},
		"another word's box":   {typed: []trace.Typed{{Value: "rain", Search: true}}},
		"an option or a link":  {clicks: []trace.Click{{Label: "Oslo", MayBeName: true}}, offered: true},
		"a button":             {clicks: []trace.Click{{Label: "Oslo"}}},
	} {
		recording := example.Recordings[0]
		recording.Typed, recording.Clicks = c.typed, c.clicks
		require.Equal(t, c.offered, len(prove.Offered(s, []trace.Recording{recording})) == 1, name)
	}
}

func TestADefaultForUnknownValuesIsRefusedAfterTheProof(t *testing.T) {
	t.Parallel()
	for _, clock := range []bool{false, true} {
		site := newWeatherSite(t, withLinks)
		site.clock = clock
		site.forecastFor = func(city string) string {
			if forecasts[city] == "" {
				return "in tromso: " + forecasts["tromso"]
			}
			return "in " + city + ": " + forecasts[city]
		}
		s, example := site.teachOslo(t)
		report := prove.Read(t.Context(), run, s, example)
		requireVerdict(t, skill.Proven, report)
		require.NoError(t, report.Skill.Validate())
		for city, want := range map[string]replay.Code{"atlantis": replay.CodeNotFound, "bergen": "", "tromso": ""} {
			require.Equal(t, want, run(t.Context(), report.Skill, map[string]string{"city": city}).Code, city)
		}
	}
}

func TestASkillWhoseInputChangesNothingIsRefuted(t *testing.T) {
	t.Parallel()
	site := newWeatherSite(t, withLinks)
	s, example := site.teachOslo(t)
	site.forecastFor = func(string) string { return forecasts["oslo"] }
	report := prove.Read(t.Context(), run, s, example)
	requireVerdict(t, skill.Refuted, report)
	require.Contains(t, report.Skill.Local.Proof.Last(), "same answer")
}

func TestASkillThatGivesAnotherAnswerThanThePageIsRefuted(t *testing.T) {
	t.Parallel()
	site := newWeatherSite(t, withLinks)
	s, example := site.teachOslo(t)
	site.forecastFor = func(string) string { return "sludd og byger som avtar" }
	requireVerdict(t, skill.Refuted, prove.Read(t.Context(), run, s, example))
	require.Equal(t, []string{"oslo", "oslo"}, site.asked)
}

func TestAnAnswerThatIsWorkedOutFromItsInputIsNoFallback(t *testing.T) {
	t.Parallel()
	site := newWeatherSite(t, withLinks)
	s, example := site.teachOslo(t)
	site.forecastFor = func(city string) string {
		return strings.TrimSpace(forecasts[city] + " " + strings.Join(strings.Split(city, ""), "-"))
	}
	report := prove.Read(t.Context(), run, s, example)
	requireVerdict(t, skill.Proven, report)
	require.Empty(t, report.Skill.Outcome.Like.FallsBack)
}

func TestAProofSendsNoWriteAndStopsWhenTurnedAway(t *testing.T) {
	t.Parallel()
	s, example := newWeatherSite(t, withLinks).teachOslo(t)
	runs := 0
	limited := func(ctx context.Context, s *skill.Skill, inputs map[string]string) replay.Result {
		if runs++; runs > 1 {
			return replay.Result{Status: replay.Failed, Code: replay.CodeRateLimited}
		}
		return run(ctx, s, inputs)
	}
	requireVerdict(t, skill.Open, prove.Read(t.Context(), limited, s, example))
	require.Equal(t, 2, runs)

	s.Write = true
	requireVerdict(t, skill.Open, prove.Read(t.Context(), limited, s, example))
	require.Equal(t, 2, runs)
}

func TestASuggestedCodeIsOfTheInputsOwnSeries(t *testing.T) {
	t.Parallel()
	for other, suggested := range map[string]string{"R-238311": "", "RC238311": "", "MF704135": "MF704135"} {
		body := fmt.Sprintf(`{"parcel":"MF704121","signer":"Hugo Dahl","numbers":["MF704121",%q]}`, other)
		site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprint(w, body)
		}))
		t.Cleanup(site.Close)
		inputs := map[string]string{"parcel": "MF704121"}
		recordings := []trace.Recording{{Inputs: inputs, Answer: "Hugo Dahl", Exchanges: []trace.Exchange{{
			Kind: "fetch", Method: http.MethodGet, URL: site.URL + "/trace?no=MF704121", Status: http.StatusOK,
			ResponseHeader: http.Header{"Content-Type": {"application/json"}}, ResponseBody: []byte(body),
		}}}}
		skills, err := learn.Learn(recordings, "show who signed for a parcel")
		require.NoError(t, err)
		report := prove.Read(t.Context(), run, skills[0], prove.Example{Inputs: inputs, Recordings: recordings})
		require.Equal(t, "parcel", report.Unsettled)
		require.Equal(t, suggested, report.Suggested, other)
	}
}

func TestASuggestedValueIsOfTheInputsOwnKind(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ home, suggested string }{
		"a segment of a link": {`<a href="/files/spec/oslo.pdf">Sheet</a>`, ""},
		"a menu beside the list": {
			`<nav><ul><li><a href="/about">Contact</a></ul></nav><ul><li><a href="/a">oslo</a><li><a href="/b">bergen</a></ul>`, "bergen",
		},
		"a number among names": {`<ul><li><a href="/a">oslo</a><li><a href="/b">2026</a><li><a href="/c">bergen</a></ul>`, "bergen"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, example := newWeatherSite(t, "<html><body>"+c.home).teachOslo(t)
			s.Local.Offered = nil
			report := prove.Read(t.Context(), run, s, example)
			require.Equal(t, "city", report.Unsettled)
			require.Equal(t, c.suggested, report.Suggested)
		})
	}
}
