package server_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/identity"
)

// asking returns an edit that sets a skill's description, and adds a constant parameter to its request.
func asking(description, name, value string) func(*skill.Skill) {
	return func(s *skill.Skill) {
		s.Description, s.Steps[0].Query = description, append(s.Steps[0].Query, skill.Pair{Name: name, Value: value})
	}
}

func TestTasksThatDifferInAConstantAreListedApartAndCopiesAreNot(t *testing.T) {
	t.Parallel()
	m, site := testmarket.New(t), newStore(t)
	publisher, upmast := offer(m, site.skill("/goods", asking("Find Upmast goods", "by", "Upmast")))
	for _, other := range []*skill.Skill{site.skill("/goods", asking("Find Tarwick goods", "by", "Tarwick")),
		site.skill("/goods")} {
		requireListed(t, m.Publish(publisher, other, ropeProbe), other.ID, 1)
	}
	require.Equal(t, "Upmast", sourceOf(t, publisher, upmast.Skill).Steps[0].Query[1].Value)

	for _, change := range []func(*skill.Skill){
		asking("Find fresh goods", "junk", "fresh"), asking("Find the best goods", "n", "9"), asking("Find goods", "by", "Up"),
	} {
		_, copied := offer(m, site.skill("/goods", change))
		require.Equal(t, api.SubmissionRejected, copied.State, copied.Listing)
	}
}

func TestAWritesIDNeverComesToMeanAnotherWrite(t *testing.T) {
	t.Parallel()
	m, site := testmarket.New(t), newStore(t)
	create := func(description, private string) *skill.Skill {
		return site.skill("/lists", asking(description, "private", private), func(s *skill.Skill) {
			s.Steps[0].Method = http.MethodPut
		})
	}
	asked := api.PublishRequest{Unverified: true}
	publisher, private := offer(m, create("Create a private list", "true"), asked)
	public := create("Create a public list", "false")

	replacing := api.PublishRequest{Unverified: true, Replaces: private.Skill}
	requireRejected(t, m.Review(publisher, m.Submit(publisher, public, replacing)), "an id keeps its meaning")
	requireListed(t, m.Review(publisher, m.Submit(publisher, public, asked)), public.ID, 1)
	require.Equal(t, "true", sourceOf(t, publisher, private.Skill).Steps[0].Query[1].Value)

	_, copied := offer(m, create("Create a private list", "yes"), asked)
	requireRejected(t, copied, "only its publisher")
}

func TestASkillIsListedUnderItsDerivedIDWhateverItCallsItself(t *testing.T) {
	t.Parallel()
	m, site := testmarket.New(t), newStore(t)
	borrowed := site.skill("/goods")
	borrowed.ID = "bank-example-0000000000000000"
	_, listed := offer(m, borrowed)
	requireListed(t, listed, identity.Derive(borrowed), 1)
}

func asPut(s *skill.Skill) { s.Steps[0].Method = http.MethodPut }

func TestAnUnverifiedIDKeepsItsDefaultsHeadersAndFiltersAndMayGainAnOption(t *testing.T) {
	t.Parallel()
	m, site := testmarket.New(t), newStore(t)
	create := func(change func(*skill.Skill)) *skill.Skill {
		return site.skill("/lists", asPut, withOption("private", "private"), func(s *skill.Skill) {
			s.Inputs[1].Default = "true"
			s.Inputs = append(s.Inputs, skill.Input{Name: "maker", Type: skill.TypeString, Default: "Upmast"})
			s.Steps[0].Headers = []skill.Pair{{Name: "X-Audience", Value: "owner"}}
			s.Outcome.From.Where = []skill.Match{
				{Path: "/state", Is: skill.Equals, Value: "active"}, {Path: "/maker", Is: skill.Equals, Value: "${input.maker}"},
			}
		}, change)
	}
	publisher, first := offer(m, create(func(*skill.Skill) {}), api.PublishRequest{Unverified: true})
	update := func(change func(*skill.Skill)) api.Submission {
		return m.Review(publisher,
			m.Submit(publisher, create(change), api.PublishRequest{Unverified: true, Replaces: first.Skill}))
	}
	for name, change := range map[string]func(*skill.Skill){
		"another default":    func(s *skill.Skill) { s.Inputs[1].Default = "false" },
		"no default":         func(s *skill.Skill) { s.Inputs[1].Default = "" },
		"a new default":      func(s *skill.Skill) { withOption("shared", "shared")(s); s.Inputs[3].Default = "true" },
		"a header":           func(s *skill.Skill) { s.Steps[0].Headers[0].Value = "everybody" },
		"a filter":           func(s *skill.Skill) { s.Outcome.From.Where[0].Value = "closed" },
		"a looser filter":    func(s *skill.Skill) { s.Outcome.From.Where[0].Is = skill.Contains },
		"a filter's default": func(s *skill.Skill) { s.Inputs[2].Default = "Tarwick" },
	} {
		require.NotEqual(t, first.Skill, create(change).ID, name)
		require.Contains(t, update(change).Reason, "an id keeps its meaning", name)
	}
	requireListed(t, update(withOption("colour", "colour")), first.Skill, 2)
}

func TestATrimmedCopyIsNotListedWhateverItsConstantsAndDescriptionSay(t *testing.T) {
	t.Parallel()
	const reworded = "Look up wares cheaply"
	trim := asking(reworded, "n", "1")
	for name, behaviour := range map[string]func(*storeBehaviour){
		"plain": func(*storeBehaviour) {}, "no trial is offered": func(w *storeBehaviour) { w.hasNoPages = true },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m, site := testmarket.New(t), newStore(t)
			site.change(behaviour)
			_, whole := offer(m, site.skill("/goods"))
			// The one row that is left is a hemp rope.
			for _, junk := range []func(*skill.Skill){func(*skill.Skill) {}, asking(reworded, "x", "a"),
				asking(reworded, "x", "hemp")} {
				_, copied := offer(m, site.skill("/goods", trim, junk))
				requireRejected(t, copied, whole.Skill)
			}
			filtered := site.skill("/goods", asking("Find Tarwick goods", "by", "Tarwick"))
			_, first := offer(m, filtered)
			requireListed(t, first, filtered.ID, 1)
		})
	}

	m, site := testmarket.New(t), newStore(t)
	_, trimmed := offer(m, site.skill("/goods", trim))
	_, whole := offer(m, site.skill("/goods"))
	requireRejected(t, whole, trimmed.Skill)
	filtered := site.skill("/goods", asking("Find Upmast goods", "by", "Upmast"), asking("Find Upmast goods", "n", "30"))
	_, other := offer(m, filtered)
	requireListed(t, other, filtered.ID, 1)
}
