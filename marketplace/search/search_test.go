package search

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/policy"
	"github.com/wayfare-market/wayfare/x402/chain"
)

func TestTheScoreIsItsWeightedPartsAndHealthCannotLiftAnIrrelevantSkill(t *testing.T) {
	f := newFixture(t)
	f.list(newSkill("train", "train departures"), newSkill("soup", "soup recipes"))
	f.exec(`UPDATE skills SET state = 'active', reliability = 1, verified_at = $1`, f.now)
	f.exec(`UPDATE skills SET reliability = 0.5, verified_at = $1 WHERE id = 'train'`, f.now.AddDate(0, 0, -30))

	found := f.find(api.SearchRequest{Query: "railway"})
	require.Equal(t, []string{"train"}, idsOf(found.Results))
	require.Empty(t, found.Message)
	score := found.Results[0].Score
	require.Equal(t, api.Score{Total: score.Total, Similarity: score.Similarity, Reliability: 0.5, Freshness: 0.5,
		Verification: 1}, score)
	require.InDelta(t, 0.4*score.Similarity+0.3*0.5+0.15*0.5+0.15, score.Total, 0.001)

	f.Policy = policy.Policy{Rank: policy.Rank{Reliability: 1, Floor: 0.3}}
	require.InDelta(t, 0.5, f.find(api.SearchRequest{Query: "railway"}).Results[0].Score.Total, 0.001)
	f.Policy = policy.Policy{Rank: policy.Rank{Reliability: 1, Floor: 0.99}}
	found = f.find(api.SearchRequest{Query: "railway"})
	require.Equal(t, []api.Result{}, found.Results)
	require.Contains(t, found.Message, "No skill for sale fits")
}

func TestDeprecatedSkillsRankLowerAndThoseNotForSaleAreNotFound(t *testing.T) {
	f := newFixture(t)
	for _, state := range []string{"deprecated", "unverified", "active", "disabled", "taken_down", "withdrawn"} {
		id := strings.ReplaceAll(state, "_", "-")
		f.list(newSkill(id, "train departures"))
		if state != "unverified" {
			f.exec(`UPDATE skills SET state = $2, reliability = 0.9, verified_at = $3 WHERE id = $1`, id, state, f.now)
		}
	}
	for _, searcher := range []*fixture{f, f.replica(nil)} {
		require.Equal(t, []string{"active", "unverified", "deprecated"}, searcher.ids("train departures"))
	}
}

func TestCompletenessThenSchemaThenTheContributorsRecordBreakTies(t *testing.T) {
	f := newFixture(t)
	for _, id := range []string{"a-plain", "b-record", "c-schema", "d-complete"} {
		f.list(newSkill(id, "train departures"))
	}
	f.exec(`UPDATE skills SET completeness = CASE id WHEN 'd-complete' THEN 1 ELSE 0.5 END,
		schema_quality = CASE id WHEN 'c-schema' THEN 1 ELSE 0.5 END`)
	f.exec(`UPDATE contributors SET passes = 9 WHERE wallet = (SELECT author FROM skills WHERE id = 'b-record')`)
	require.Equal(t, []string{"d-complete", "c-schema", "b-record", "a-plain"}, f.ids("train departures"))
}

func TestARareWordOutweighsACommonOne(t *testing.T) {
	f := newFixture(t)
	f.list(append(many("common", 2*postingsPerTerm, "list list orders"), newSkill("rare", "show the tides of a harbour"))...)
	require.Equal(t, "rare", f.replica(nil).ids("list tides")[0])
}

func TestFiltersLoseNothingAmongManyCloserSkills(t *testing.T) {
	f := newFixture(t)
	// The skills that pass a filter are too many to compare one by one, and so are the skills that do not.
	wanted := many("wanted", 3, "train departures with platform and delay")
	f.list(slices.Concat(many("closer", 3*postingsPerTerm, "train departures"), wanted, many("other", maxShortlist, "soup"))...)
	f.exec(`INSERT INTO sites (site) VALUES ('rail.example')`)
	for _, c := range []struct {
		change  string
		request api.SearchRequest
	}{
		{`site = 'rail.example'`, api.SearchRequest{Site: "HTTPS://www.Rail.example/times"}},
		{`writes = true`, api.SearchRequest{Writes: new(true)}},
		{`needs_login = true`, api.SearchRequest{NeedsLogin: new(true)}},
		{`price = 1`, api.SearchRequest{MaxPrice: new(usdc.Amount(1))}},
	} {
		c.request.Query = "train departures"
		for _, passing := range []string{"wanted", "other"} {
			f.exec(`UPDATE skills SET `+c.change+` WHERE starts_with(id, $1)`, passing)
			for _, searcher := range []*fixture{f, f.replica(nil)} {
				require.ElementsMatch(t, []string{"wanted0", "wanted1", "wanted2"}, idsOf(searcher.find(c.request).Results),
					"%s, %s", c.change, passing)
			}
			// No word matches, so the vectors alone must get past the closer skills.
			byMeaning, noFloor := c.request, f.replica(f.model)
			byMeaning.Query, noFloor.Policy = "railway", policy.Policy{Rank: policy.Rank{Similarity: 1, Floor: 0.01}}
			found := idsOf(noFloor.find(byMeaning).Results)
			if passing == "wanted" {
				require.ElementsMatch(t, []string{"wanted0", "wanted1", "wanted2"}, found, c.change)
			} else {
				// The HNSW index is approximate: it promises a full page of results, but not the very nearest.
				require.Len(t, found, defaultLimit, c.change)
			}
		}
	}
	require.Len(t, f.find(api.SearchRequest{Query: "train departures", Writes: new(false), Limit: maxLimit}).Results, maxLimit)

	f.exec(`UPDATE skills SET state = 'disabled' WHERE starts_with(id, 'closer')`)
	for _, searcher := range []*fixture{f, f.replica(nil)} {
		require.Len(t, searcher.ids("train departures"), len(wanted))
	}
}

func TestResolveChoosesOnlyASureFit(t *testing.T) {
	f := newFixture(t)
	f.list(newSkill("exact", "train departures"), newSkill("healthy", "train departures refunds"),
		newSkill("soup1", "soup recipes"), newSkill("soup2", "soup recipes"))
	f.exec(`UPDATE skills SET state = 'active', reliability = CASE id WHEN 'healthy' THEN 1 ELSE 0.1 END, verified_at = $1`,
		f.now)
	resolve := func(intent string) api.Resolution {
		r, err := f.Resolve(t.Context(), chain.Address{}, api.SearchRequest{Query: intent})
		require.NoError(t, err)
		return r
	}
	require.Equal(t, "exact", resolve("show the train departures").Best.ID)
	require.Equal(t, []string{"exact", "healthy"}, f.ids("show the train departures"))

	for intent, want := range map[string][]string{"soup recipes": {"soup1", "soup2"},
		"cancelled train departures": {"healthy", "exact"}} {
		r := resolve(intent)
		require.Equal(t, api.Ambiguous, r.Status)
		require.Nil(t, r.Best)
		require.Equal(t, want, idsOf(r.Candidates))
	}
	f.list(newSkill("free", "cancelled train departures"))
	require.Equal(t, []string{"healthy", "exact", "free"}, idsOf(resolve("cancelled train departures").Candidates))

	r := resolve("convert currencies")
	require.Equal(t, api.NoFit, r.Status)
	require.Contains(t, r.Message, "No skill")
}

func TestNoNumberOfUnverifiedListingsHidesOrOutranksAVerifiedSkill(t *testing.T) {
	f := newFixture(t)
	f.list(newSkill("working", "train departures with platform"))
	f.exec(`UPDATE skills SET state = 'active', reliability = 0.1, drift = '{/a}', verified_at = $1`, f.now.AddDate(0, 0, -6))
	requireFirst := func() {
		t.Helper()
		for _, searcher := range []*fixture{f, f.replica(nil)} {
			for _, request := range []api.SearchRequest{{Limit: 1}, {Site: "127.0.0.1:1"}, {Writes: new(false)}, {}} {
				request.Query = "train departures"
				require.Equal(t, "working", searcher.find(request).Results[0].ID, "%+v", request)
			}
		}
	}
	// Each round adds a flood of unverified listings from a new wallet, described in exactly the query's words.
	for round, size := range []int{Neighbours, 3 * postingsPerTerm} {
		flood := many(fmt.Sprint("free", round, "n"), size, "")
		for _, s := range flood {
			s.Description = "train departures"
		}
		f.list(flood...)
		requireFirst()
	}
	// No word matches, so only the vectors are crowded.
	f.list(newSkill("by-meaning", "train platform"))
	f.exec(`UPDATE skills SET state = 'active' WHERE id = 'by-meaning'`)
	f.list(many("closer", 2*Neighbours, "train train train")...)
	require.Equal(t, "by-meaning", f.ids("railway")[0])
	f.exec(`UPDATE skills SET state = 'disabled' WHERE id = 'by-meaning'`)
	// The verified skills are now too many to compare one by one.
	f.list(many("other", maxShortlist, "soup")...)
	f.exec(`UPDATE skills SET state = 'active' WHERE starts_with(id, 'other')`)
	requireFirst()
}

func TestAWriteThatSurelyFitsIsNotLostBehindVerifiedReads(t *testing.T) {
	f := newFixture(t)
	f.list(many("read", 2*defaultLimit, "train ticket")...)
	f.exec(`UPDATE skills SET state = 'active'`)
	f.list(newSkill("write", "refund a train ticket"))
	require.Equal(t, defaultLimit-1, slices.Index(f.ids("refund a train ticket"), "write"))
}

func TestSearchesThatFindNothingAreCountedBySiteAndDay(t *testing.T) {
	f := newFixture(t)
	f.list(newSkill("train", "train departures"))
	first := f.now
	for _, site := range []string{"a.example", "b.example", "www.b.example", "", "127.0.0.1:1"} {
		f.find(api.SearchRequest{Query: "train departures", Site: site})
		f.now = f.now.Add(24 * time.Hour)
	}
	unmet := func(since time.Time) []Demand {
		demand, err := f.Unmet(t.Context(), since, 10)
		require.NoError(t, err)
		return demand
	}
	require.Equal(t, []Demand{{"b.example", 2}, {"a.example", 1}}, unmet(first))
	require.Equal(t, []Demand{{"b.example", 1}}, unmet(first.AddDate(0, 0, 2)))
	f.now = first.Add(missesKept).AddDate(0, 0, 1)
	require.NoError(t, f.PruneMisses(t.Context()))
	require.Equal(t, []Demand{{"b.example", 2}}, unmet(first))
}

func TestOddTextIsSearchedAndIndexedAsText(t *testing.T) {
	f := newFixture(t)
	texts := []string{"the", `'); DROP TABLE skills; --`, `a:* & !(b | \`, "列車の時刻", strings.Repeat("Ⱥ", 900),
		strings.Repeat("go ", 600)}
	for i, text := range texts {
		f.list(newSkill(fmt.Sprint("odd", i), text))
	}
	for i, text := range texts {
		require.Contains(t, f.ids(text), fmt.Sprint("odd", i))
	}
	require.Empty(t, f.replica(nil).ids("the"))
}

func TestNamesAndQuotationsCountAsValues(t *testing.T) {
	for text, want := range map[string]string{
		"Who directed Blue Velvet? Show the cast":  "blue velvet",
		"Play what's in 'late night' on the radio": "late night",
		"List my orders. Cancel the last":          "",
	} {
		require.Equal(t, want, spaced(likelyValues(text)), text)
	}
}

func TestASkillDoesNotReachTheFloorThroughItsNeighbours(t *testing.T) {
	candidates := []candidate{
		{skill: "train", site: "a", cosine: new(0.6), terms: []string{"train"}, weights: []float32{1}},
		{skill: "soup", site: "a", cosine: new(0.25)},
	}
	fuse([]term{{"train", 1}}, candidates)
	ranked := rank(query{}, candidates, policy.Default().Rank, time.Time{})
	require.Len(t, ranked, 1)
	require.InDelta(t, 0.88, ranked[0].score.Similarity, 1e-9)
}
