package verify_test

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/verify"
)

func TestTheGateNeedsTheAnswerToFollowTheInput(t *testing.T) {
	t.Parallel()
	var ticks atomic.Int64
	item := func(id string) string {
		if n, _ := strconv.Atoi(id); n < 1 || n > 3 {
			return ""
		}
		return fmt.Sprintf(`{"id":%s,"name":%q,"related":[{"id":1},{"id":2},{"id":3}]}`, id, map[string]string{"1": "rope", "2": "lamp", "3": "tent"}[id])
	}
	for name, c := range map[string]struct {
		answer               func(q string) string
		kind, outcome, probe string
		want                 replay.Code
		caveats              int
	}{
		"a search":            {stock, "string", asRows, "rope", "", 0},
		"a record by its id":  {item, "integer", asWhole, "1", "", 0},
		"nothing else to try": {stock, "string", asRows, "lamp", "", 1},
		"an empty probe":      {stock, "string", asRows, "anvil", verify.CodeEmpty, 0},
		"a search with a request id": {func(q string) string {
			return fmt.Sprintf(`{"id":%q,"q":%q,"rows":%s}`, rand.Text(), q, stock(q))
		}, "string", asWhole, "rope", "", 0},
		"an enumeration that falls back on the probe": {func(q string) string {
			return fmt.Sprintf(`{"kinds":["tools","food"],"rows":%s}`, stock(map[bool]string{true: "lamp", false: "rope"}[q == "food"]))
		}, "string", asWhole, "tools", "", 0},
		"a search of every field": {func(q string) string {
			return map[string]string{"lamp": `[{"name":"lamp","depot":"alder"}]`, "alder": `[{"name":"tent","depot":"alder"}]`}[q]
		}, "string", asWhole, "lamp", "", 0},
		"a bound above every row": {func(q string) string {
			return stock(map[bool]string{true: "anvil"}[q[0] == '-'])
		}, "number", asRows, "500", "", 1},
		"a flag that changes nothing": {func(string) string { return stock("") }, "boolean", asRows, "true", "", 2},

		"an ignored input": {func(string) string { return stock("") }, "string", asRows, "rope", verify.CodeInputIgnored, 0},
		"an ignored input and a clock": {func(string) string {
			return fmt.Sprintf(`{"at":"04:%d","note":"3 rows in %s ms","rows":%s}`, ticks.Add(1)/2, rand.Text(), stock(""))
		}, "string", asWhole, "rope", verify.CodeInputIgnored, 0},
		"an echo": {func(q string) string {
			return fmt.Sprintf(`{"title":"Results for %s","rows":%s}`, strings.ToUpper(q), stock(""))
		}, "string", asWhole, "rope", verify.CodeInputIgnored, 0},
		"an ignored input behind a check for an echo": {
			func(string) string { return stock("") }, "string", `{as: data, from: {in: json}, echoes: [q]}`, "rope",
			verify.CodeInputIgnored, 0,
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, answering(c.answer))
			v := new(verify.Prober).Gate(t.Context(), s.skill(c.kind, c.outcome), q(c.probe))
			require.Equal(t, c.want, v.Code, v.Reason)
			require.Equal(t, c.want == "", v.Status == verify.Passed)
			require.Len(t, v.Caveats, c.caveats)
			require.LessOrEqual(t, len(s.requests()), 6)
		})
	}
}

func TestASkillThatKnowsOnlyItsProbeIsRefused(t *testing.T) {
	t.Parallel()
	filtered := newSite(t, answering(stock)).skill("string", `{as: data, from: {in: json, rows: /*, where: [{path: /name, is: contains, value: "${input.q}"}]}}`)
	filtered.Steps[0].Query[0].Value = "rope"
	require.Equal(t, verify.CodeInputIgnored, new(verify.Prober).Gate(t.Context(), filtered, q("rope")).Code)
	filtered.Steps[0].Query = nil
	require.Equal(t, verify.Passed, new(verify.Prober).Gate(t.Context(), filtered, q("rope")).Status,
		"a page may filter the whole list itself")

	guarded := newSite(t, answering(func(q string) string {
		return fmt.Sprintf(`{"name":%q,"rows":%s,"all":["rope","lamp","ladder"]}`, q, stock(q))
	})).skill("string", asWhole)
	guarded.Steps[0].Guards = []skill.Guard{{Selector: skill.Selector{In: skill.JSON, Path: "/name"}, Equals: "rope"}}
	require.Equal(t, verify.CodeInputIgnored, new(verify.Prober).Gate(t.Context(), guarded, q("rope")).Code)
}

func TestTheOtherTextsOfARecordAreNoValuesThatTheSiteLists(t *testing.T) {
	t.Parallel()
	for answer, want := range map[string]replay.Code{
		`[{"links":[{"text":"rope"},{"text":"Download"},{"text":"History"}]}]`: "",
		`[{"title":["alder","rope"]},{"title":["birch","rope"]}]`:              "",
		`[{"title":"rope"},{"title":"lamp"},{"title":"tent"}]`:                 verify.CodeInputIgnored,
	} {
		s := newSite(t, answering(func(q string) string {
			return fmt.Sprintf(`{"found":%t,"rows":%s}`, q == "rope", answer)
		})).skill("string", asWhole)
		s.Steps[0].Guards = []skill.Guard{{Selector: skill.Selector{In: skill.JSON, Path: "/found"}, Equals: "true"}}
		v := new(verify.Prober).Gate(t.Context(), s, q("rope"))
		require.Equal(t, want, v.Code, answer)
	}
}

func TestTheGateReportsDoubtsWithoutFailing(t *testing.T) {
	t.Parallel()
	site := newSite(t, answering(stock))
	s := site.skill("string", asRows)
	s.Inputs = append(s.Inputs, skill.Input{Name: "colour", Type: skill.TypeString, Required: true})
	s.Outcome.Fields = append(s.Outcome.Fields, skill.Field{Path: "/*/invented", Type: skill.TypeString})
	v := new(verify.Prober).Gate(t.Context(), s, map[string]string{"q": "rope", "colour": "red"})
	require.Equal(t, verify.Passed, v.Status, v.Reason)
	require.Equal(t, []string{"One of its inputs was not seen to change the answer."}, v.Caveats)
	require.Equal(t, []verify.Change{{Path: "/*/invented", Was: "string"}}, v.Drift)
	require.Contains(t, site.requests(), "/stock?q=rope+ladder")

	s.Inputs, s.Steps[0].Query = nil, nil
	require.Equal(t, verify.Passed, new(verify.Prober).Gate(t.Context(), s, nil).Status, "with no inputs the probe is enough")
}

func TestBeingTurnedAwayDoesNotCountAsADifferentAnswer(t *testing.T) {
	t.Parallel()
	site := newSite(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Get("q") != "rope" {
			w.WriteHeader(http.StatusTooManyRequests)
		}
		answering(stock)(w, r)
	})
	v := new(verify.Prober).Gate(t.Context(), site.skill("string", asRows), q("rope"))
	require.Equal(t, verify.Inconclusive, v.Status)
	require.Len(t, site.requests(), 2)
}
