package agent

import (
	"net/http"
	"net/http/httputil"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/agent/resolve"
	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/replay"
)

const findStock = "Find stock by name"

func quillmark(m *testmarket.Market, version, prefix, owner string) *testmarket.Installation {
	return m.Install(testmarket.ProductHead("Quillmark", version, prefix), prefix, owner)
}

func listStock(t *testing.T, m *testmarket.Market, site *testmarket.Installation) string {
	verdict := m.Publish(m.Buyer(0), site.Skill(findStock), map[string]string{"word": "rope"})
	require.Equal(t, api.SubmissionListed, verdict.State, verdict.Reason)
	return verdict.Skill
}

func lampsAt(site *testmarket.Installation) resolve.Intent {
	intent := wanting(findStock, "lamp")
	intent.URL = site.Origin + site.Prefix + "/aisles/7?token=secret"
	return intent
}

// overhear returns a function that gives all that the market has been sent so far.
func overhear(m *testmarket.Market) func() string {
	var mu sync.Mutex
	var heard strings.Builder
	m.Handle(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		request, _ := httputil.DumpRequest(r, true)
		mu.Lock()
		heard.Write(request)
		mu.Unlock()
		m.API.ServeHTTP(w, r)
	}))
	return func() string {
		mu.Lock()
		defer mu.Unlock()
		return heard.String()
	}
}

func TestOnePurchaseServesEveryHostAndTheMarketHearsOfNone(t *testing.T) {
	t.Parallel()
	m, a := testmarket.New(t), newChandlery(t).Agent
	join(t, a, m)
	ground, ann, bob := quillmark(m, "1.2", "", "the ground"), quillmark(m, "1.3", "/shop", "Ann"), quillmark(m, "2.0", "", "Bob")
	listStock(t, m, quillmark(m, "1.2", "", "a stranger"))
	m.VouchFor(ground)
	id := listStock(t, m, ground)
	heard := overhear(m)

	found, err := a.Resolver.Discover(t.Context(), findStock, lampsAt(ann).URL)
	require.NoError(t, err)
	require.Equal(t, id, found.Candidates[0].ID)

	intent := lampsAt(ann)
	intent.Text = "find Quillmark stock by name"
	bought := resolved(t, a, intent)
	require.JSONEq(t, `[{"name":"lamp of Ann"}]`, string(bought.Result.Result), bought.Reason, bought.Notes)
	require.Equal(t, []string{id, resolve.PathMarket, ann.Origin + "/shop"}, []string{bought.Skill, bought.Path, bought.Used.Site})
	require.Positive(t, bought.Cost.Install)

	bob.Changed.Store(true)
	require.Equal(t, replay.CodeChanged, resolved(t, a, lampsAt(bob)).Code)
	require.Contains(t, heard(), `"product_version":"2.0"`)
	require.Contains(t, heard(), `"products":["p_`)
	for _, private := range []string{ann.Origin, bob.Origin} {
		require.NotContains(t, heard(), strings.TrimPrefix(private, "http://"))
		require.Empty(t, m.ColumnsHolding(strings.TrimPrefix(private, "http://")))
	}
	require.NotContains(t, heard(), "aisles")

	a.Markets.URL = ""
	bob.Changed.Store(false)
	for site, owner := range map[*testmarket.Installation]string{ann: "Ann", bob: "Bob", ground: "the ground"} {
		again := resolved(t, a, lampsAt(site))
		require.JSONEq(t, `[{"name":"lamp of `+owner+`"}]`, string(again.Result.Result), again.Reason)
		require.Zero(t, again.Cost.Total)
	}

	otherTask := lampsAt(ann)
	otherTask.Text = "Find suppliers by name"
	require.Equal(t, resolve.CodeSkillChoice, resolved(t, a, otherTask).Code, "fit still decides")
	otherProduct := lampsAt(m.Install(testmarket.ProductHead("Tallybook", "3", ""), "", "Cy"))
	otherProduct.Skill = id
	require.Equal(t, resolve.CodeOtherSite, resolved(t, a, otherProduct).Code)
}

func TestASkillThatPassedOnlyOnItsSellersHostIsACandidateThatSaysWhy(t *testing.T) {
	t.Parallel()
	m, a := testmarket.New(t), newChandlery(t).Agent
	join(t, a, m)
	id, intent := listStock(t, m, quillmark(m, "1.2", "/store", "a stranger")), lampsAt(quillmark(m, "1.2", "", "Ann"))

	asked := resolved(t, a, intent)
	require.Equal(t, resolve.CodeSkillChoice, asked.Code)
	require.Zero(t, asked.Cost.Install)
	require.Contains(t, asked.Candidates[0].Risk, "only on its own site")
	require.Equal(t, intent.URL, asked.Candidates[0].Arguments.URL)

	intent.Text, intent.Skill = "see what the warehouse has", id
	require.JSONEq(t, `[{"name":"lamp of Ann"}]`, string(resolved(t, a, intent).Result.Result))
	intent.Skill = ""
	require.JSONEq(t, `[{"name":"lamp of Ann"}]`, string(resolved(t, a, intent).Result.Result), "the choice is remembered")
}

func TestASkillThatWasBoughtForItsSellersHostGoesElsewhereOnlyIfChosen(t *testing.T) {
	t.Parallel()
	m, a := testmarket.New(t), newChandlery(t).Agent
	join(t, a, m)
	stranger := quillmark(m, "1.2", "", "a stranger")
	id, intent := listStock(t, m, stranger), lampsAt(quillmark(m, "1.2", "", "Ann"))
	require.Equal(t, replay.Succeeded, resolved(t, a, lampsAt(stranger)).Status)

	for _, market := range []string{a.Markets.URL, ""} {
		a.Markets.URL = market
		asked := resolved(t, a, intent)
		require.Equal(t, resolve.CodeSkillChoice, asked.Code)
		require.Len(t, asked.Candidates, 1)
		require.Contains(t, asked.Candidates[0].Risk, "vouched")
		require.Contains(t, asked.Reason, "vouched")
	}
	for _, intent.Skill = range []string{id, ""} {
		require.JSONEq(t, `[{"name":"lamp of Ann"}]`, string(resolved(t, a, intent).Result.Result))
	}
	require.Equal(t, resolve.CodeSkillChoice, resolved(t, a, lampsAt(quillmark(m, "1.2", "", "Bob"))).Code)
}

func TestASkillIsNotBoughtUnaskedForAVersionThatItFailsOn(t *testing.T) {
	t.Parallel()
	m, a := testmarket.New(t), newChandlery(t).Agent
	join(t, a, m)
	ground, newer := quillmark(m, "1.2", "", "the ground"), quillmark(m, "2.0", "", "another ground")
	m.VouchFor(ground)
	m.VouchFor(newer)
	listStock(t, m, ground)
	newer.Changed.Store(true)
	m.Wait(7 * time.Hour)
	m.Sweep()
	m.Wait(-7 * time.Hour)

	asked := resolved(t, a, lampsAt(quillmark(m, "2.0", "", "Ann")))
	require.Equal(t, resolve.CodeSkillChoice, asked.Code)
	require.Contains(t, asked.Reason, "failing on installations of this version (2.0)")
	require.Equal(t, replay.Succeeded, resolved(t, a, lampsAt(quillmark(m, "1.2", "", "Bob"))).Status)
}

func TestAWriteThatWasFoundByItsProductIsApprovedForThatHost(t *testing.T) {
	t.Parallel()
	m, c := testmarket.New(t), newChandlery(t)
	order, ann := quillmark(m, "1.2", "", "its home").Skill(findStock), quillmark(m, "1.2", "/shop", "Ann")
	order.Write = true
	require.NoError(t, c.Library.Install(order, library.Source{}))
	c.Vault.WorkFactor = 4
	require.NoError(t, c.Vault.SetLogin(ann.Origin, "ann", "her-password"))
	require.Contains(t, c.parked(lampsAt(ann)).Question, ann.Origin+"/shop")
	require.JSONEq(t, `[{"name":"lamp of Ann"}]`, string(c.runGranted().Result.Result))
}
