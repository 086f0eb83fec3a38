package agent

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/agent/resolve"
	"github.com/wayfare-market/wayfare/agent/teach"
	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/fit"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
)

func TestANearMissIsOfferedAndNotBoughtAndTheChoiceIsRemembered(t *testing.T) {
	t.Parallel()
	m, c := testmarket.New(t), newChandlery(t)
	join(t, c.Agent, m)
	id := c.list(m, "")
	checks, intent := c.calls.Load(), wanting("find damaged goods in a chandlery", "lamp")
	asked := resolved(t, c.Agent, intent)
	require.Equal(t, resolve.CodeSkillChoice, asked.Code)
	require.Equal(t, asked.Cost.Search, asked.Cost.Total)
	require.Equal(t, checks, c.calls.Load())
	offered := asked.Candidates[0]
	require.Equal(t, []string{"name"}, offered.ResultFields)
	require.NotEmpty(t, offered.Doubt)
	require.Equal(t, library.Arguments{
		Intent: intent.Text, Skill: id, Inputs: map[string]string{"word": "WORD"},
	}, offered.Arguments)

	intent.NoneFits = true
	passed := resolved(t, c.Agent, intent)
	require.Equal(t, resolve.CodeNoSkill, passed.Code)
	require.Zero(t, passed.Cost.Total)

	intent.NoneFits, intent.Skill = false, id
	require.Equal(t, replay.Succeeded, resolved(t, c.Agent, intent).Status)
	again := resolved(t, c.Agent, wanting("Find damaged goods in a chandlery.", "rope"))
	require.Equal(t, &library.Used{
		Description: "Find goods in a chandlery", Site: offered.Site, Inputs: map[string]string{"word": "rope"},
	}, again.Used)
	require.Zero(t, again.Cost.Total)
	require.Equal(t, resolve.CodeSkillChoice, resolved(t, c.Agent, wanting("find stolen goods in a chandlery", "rope")).Code)
}

func TestWhatAnEarlierReleaseGuessedProvesNoFit(t *testing.T) {
	t.Parallel()
	c, intent := newChandlery(t), wanting("find stolen goods", "rope")
	c.learned("goods", "find goods")
	entry, err := c.Library.Get("goods")
	require.NoError(t, err)
	c.Library.Usages().NoteIntent(entry, intent.Text)
	cached := fmt.Sprintf(`{"at": %q, "value": "goods"}`, time.Now().Format(time.RFC3339))
	path := c.Home.Path("cache", home.FileName("intent", "", fit.Wording(intent.Text)))
	require.NoError(t, home.WritePrivate(path, []byte(cached)))
	require.Equal(t, resolve.CodeSkillChoice, resolved(t, c.Agent, intent).Code)
}

func TestARefusalOutlastsTheSkillAndTheMarketHearsOnlyItsID(t *testing.T) {
	t.Parallel()
	m, c := testmarket.New(t), newChandlery(t)
	user := join(t, c.Agent, m)
	id := c.list(m, "")
	intent := resolve.Intent{Text: "show the chandlery's goods", Call: replay.Call{Inputs: map[string]string{"keyword": "lamp"}}}
	require.Equal(t, skill.Values{"word": "lamp"}, resolved(t, c.Agent, intent).Used.Inputs)
	before, err := user.Listing(t.Context(), id)
	require.NoError(t, err)

	var mu sync.Mutex
	var heard bytes.Buffer
	market := m.API
	m.Handle(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		mu.Lock()
		fmt.Fprintln(&heard, r.URL, string(body))
		mu.Unlock()
		r.Body = io.NopCloser(bytes.NewReader(body))
		market.ServeHTTP(w, r)
	}))
	calls := c.calls.Load()
	intent.Not, intent.NoneFits = []string{id}, true
	require.Equal(t, resolve.CodeNoSkill, resolved(t, c.Agent, intent).Code)
	mu.Lock()
	require.Contains(t, heard.String(), "/misfit")
	require.NotRegexp(t, "lamp|chandlery", heard.String())
	mu.Unlock()
	after, err := user.Listing(t.Context(), id)
	require.NoError(t, err)
	require.Equal(t, 1, after.Misfits)
	require.Equal(t, before.Health, after.Health)

	reworded := wanting("list goods of the chandlery", "rope")
	require.Equal(t, resolve.CodeNoSkill, resolved(t, c.Agent, reworded).Code)
	require.NoError(t, c.Library.Forget(id))
	require.Equal(t, resolve.CodeNoSkill, resolved(t, c.Agent, reworded).Code)
	require.Equal(t, calls, c.calls.Load())

	reworded.Skill = id
	resolved(t, c.Agent, reworded)
	require.Equal(t, replay.Succeeded, resolved(t, c.Agent, wanting(intent.Text, "rope")).Status, "choosing takes a refusal back")
}

func TestAChoiceHoldsOnlyForItsHostAndItsOptionalInputs(t *testing.T) {
	t.Parallel()
	c, other := newChandlery(t), newChandlery(t)
	optional := c.search("here", "Browse the shelves")
	optional.Inputs[0].Required = false
	require.NoError(t, c.Library.Install(optional, library.Source{}))
	require.NoError(t, c.Library.Install(other.search("there", "Browse the shelves"), library.Source{}))
	intent := wanting("browse the low shelves", "rope")
	intent.URL, intent.Skill, intent.DryRun = c.server.URL, "here", false
	resolved(t, c.Agent, intent)

	intent.Skill = ""
	require.Equal(t, "here", resolved(t, c.Agent, intent).Skill)
	require.Empty(t, resolved(t, c.Agent, resolve.Intent{Text: intent.Text, URL: intent.URL}).Skill)
	intent.URL = other.server.URL
	require.Equal(t, []string{"there"}, idsOf(resolved(t, c.Agent, intent).Candidates))
}

func TestNoArgumentIsIgnoredAndNoSkillIsBoughtInVain(t *testing.T) {
	t.Parallel()
	m, c := testmarket.New(t), newChandlery(t)
	join(t, c.Agent, m)
	id := c.list(m, "")
	c.learned("own", "find own goods")
	calls := c.calls.Load()
	for _, chosen := range []string{id, "own"} {
		for code, change := range map[replay.Code]func(*resolve.Intent){
			resolve.CodeOtherSite:   func(i *resolve.Intent) { i.URL = "https://elsewhere.example/" },
			replay.CodeInvalidInput: func(i *resolve.Intent) { i.Inputs["colour"] = "red" },
		} {
			intent := callOf(chosen, "rope")
			change(&intent)
			r := resolved(t, c.Agent, intent)
			require.Equal(t, code, r.Code)
			require.Zero(t, r.Cost.Total)
		}
	}
	require.Equal(t, calls, c.calls.Load())

	paged := callOf("own", "rope")
	paged.Pages = 3
	require.Contains(t, resolved(t, c.Agent, paged).Notes[0].String(), "Only one page")
	for _, intent := range []resolve.Intent{
		{Text: "tides", Call: replay.Call{Resume: "abc"}}, {Skill: "own", Not: []string{id}},
		{Text: "a", Skill: "own", NoneFits: true},
		{Text: "a", Not: []string{"../own"}},
	} {
		_, err := c.Resolver.Resolve(t.Context(), intent)
		require.ErrorIs(t, err, home.ErrInvalid)
	}
}

func TestAnotherHostOfTheSiteIsNotAnsweredFromTheSkillsOwn(t *testing.T) {
	t.Parallel()
	c := newChandlery(t)
	english := c.search("english", "Find goods")
	english.Site, english.Steps[0].Origin = "chandlery.example", "https://en.chandlery.example"
	require.NoError(t, c.Library.Install(english, library.Source{}))
	plan := func(text, id, host string) resolve.Resolution {
		intent := wanting(text, "rope")
		intent.Skill, intent.URL, intent.DryRun = id, "https://"+host+".chandlery.example/", true
		return resolved(t, c.Agent, intent)
	}
	require.Equal(t, replay.Planned, plan("find goods", "", "en").Status)
	require.Equal(t, resolve.CodeSkillChoice, plan("find goods", "", "de").Code)
	require.Equal(t, resolve.CodeOtherSite, plan("", "english", "de").Code)
}

func TestADryRunPaysForNothing(t *testing.T) {
	t.Parallel()
	m, c := testmarket.New(t), newChandlery(t)
	join(t, c.Agent, m)
	id := c.list(m, "")
	for _, intent := range []resolve.Intent{wanting("Find goods in a chandlery", "rope"), callOf(id, "rope")} {
		intent.DryRun, intent.Confirm = true, true
		r := resolved(t, c.Agent, intent)
		require.Equal(t, []string{"planned", "not_bought"}, []string{string(r.Status), string(r.Code)})
		require.Zero(t, r.Cost.Total)
	}
	var payments int
	require.NoError(t, m.DB.QueryRow(t.Context(), `SELECT count(*) FROM payments`).Scan(&payments))
	require.Zero(t, payments)
	skills, err := c.Library.Skills()
	require.NoError(t, err)
	require.Empty(t, skills)
}

func TestAMarketsVersionThatFindsNothingDoesNotHeal(t *testing.T) {
	t.Parallel()
	m, c := testmarket.New(t), newChandlery(t)
	join(t, c.Agent, m)
	id := c.list(m, "")
	require.True(t, resolved(t, c.Agent, callOf(id, "kettle")).Empty)
	c.path.Store(new("/v2/goods"))
	c.list(m, id)
	unproven := resolved(t, c.Agent, callOf(id, "kettle"))
	require.NotEqual(t, replay.Succeeded, unproven.Status)
	require.Empty(t, unproven.Healed)
	require.Equal(t, resolve.PathMarket, resolved(t, c.Agent, callOf(id, "rope")).Healed)
}

func TestHealingTakesNeitherAnEmptyPageNorANoticeForTheAnswer(t *testing.T) {
	t.Parallel()
	a, site := browsingAgent(t), newPageSite(t)
	var shown atomic.Pointer[string]
	site.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) { writePage(w, "%s", searchPage(*shown.Load())) })
	var moved atomic.Bool
	site.HandleFunc("/packets", func(w http.ResponseWriter, r *http.Request) {
		if moved.Load() {
			http.NotFound(w, r)
			return
		}
		writePackets(w, r)
	})
	site.HandleFunc("/notice", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, `{"packets":[{"name":"Nothing was found in the catalogue"}]}`)
	})
	site.page("/blank", "<body></body>")
	shown.Store(new(fetching("/packets", "")))
	learned, err := a.Teacher.Browse(t.Context(), searchDemo(site.url, "kale"))
	require.NoError(t, err)
	require.Equal(t, replay.Succeeded, resolved(t, a, wanting(packetSearch, "kale")).Status)
	current := func() *skill.Skill {
		s, err := a.Library.Skill(learned.Skill)
		require.NoError(t, err)
		return s
	}
	before := current().Digest()

	moved.Store(true)
	for _, packets := range []string{
		`[]`, `[{name: 'Nothing for', code: word}]`, fetching("/notice", "") + `.map((p) => ({...p, code: ''}))`,
	} {
		shown.Store(&packets)
		for _, word := range []string{"kale", "leek"} {
			r := resolved(t, a, wanting(packetSearch, word))
			require.Equal(t, resolve.CodePageOpen, r.Code, "%s: %s", packets, r.Result.Result)
			require.NoError(t, a.Sessions.Close(r.Page.Session))
		}
	}
	page := &reader{t, a, *resolved(t, a, wanting(packetSearch, "leek")).Page}
	page.act("goto", "", site.url+"/blank?q=leek")
	_, err = a.Sessions.Finish(t.Context(), page.Session, teach.Finish{})
	require.ErrorContains(t, err, "an empty answer cannot mend")
	require.Equal(t, before, current().Digest())
}
