package grounds_test

import (
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/notesite"
	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/internal/mask"
	"github.com/wayfare-market/wayfare/marketplace"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/identity"
)

// A world is a market, and a site whose owner has proven it.
type world struct {
	*testmarket.Market
	t             *testing.T
	site          *notesite.Site
	owner, seller *testmarket.Buyer
	log           *logs
}

type logs struct {
	sync.Mutex
	strings.Builder
}

func (l *logs) Write(p []byte) (int, error) {
	l.Lock()
	defer l.Unlock()
	return l.Builder.Write(p)
}

func newWorld(t *testing.T) *world {
	t.Helper()
	t.Parallel()
	w := &world{t: t, site: notesite.New(), log: &logs{}}
	t.Cleanup(w.site.Close)
	w.Market = testmarket.New(t, func(c *marketplace.Config) {
		c.Logger = slog.New(slog.NewTextHandler(w.log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	})
	w.owner, w.seller = w.Buyer(0), w.Buyer(0)
	w.site.Do(func() { w.site.Proof = w.ProofLine(w.owner) })
	w.ClaimSite(w.owner, w.site.URL, 0)
	return w
}

func newGround(t *testing.T) *world {
	t.Helper()
	w := newWorld(t)
	w.offer(api.GroundSignIn{})
	return w
}

func (w *world) offer(signIn api.GroundSignIn) api.Ground {
	w.t.Helper()
	g, err := w.owner.AsSiteOwner().OfferGround(w.t.Context(), api.GroundOffer{Origin: w.site.URL, SignIn: signIn, Logins: notesite.Logins})
	require.NoError(w.t, err)
	return g
}

func (w *world) grounds() []api.Ground {
	w.t.Helper()
	all, err := w.Grounds.All(w.t.Context())
	require.NoError(w.t, err)
	return all.Grounds
}

type probe = map[string]string

var (
	freshTitle = probe{"title": "note {fresh}"}
	onNotes    = &api.ReadBack{Page: "/notes"}
)

// publishAs gives a refusal that comes at once as a rejected submission.
func (w *world) publishAs(seller *testmarket.Buyer, s *skill.Skill, terms api.PublishRequest) api.Submission {
	w.t.Helper()
	s.ID = identity.Derive(s)
	source, err := s.Marshal()
	require.NoError(w.t, err)
	terms.YAML = string(source)
	submission, err := seller.Publish(w.t.Context(), terms)
	if err != nil {
		return api.Submission{State: api.SubmissionRejected, Reason: err.Error()}
	}
	return w.Review(seller, submission)
}

func (w *world) list(s *skill.Skill, inputs probe, readBack *api.ReadBack) api.Listing {
	w.t.Helper()
	submission := w.publishAs(w.seller, s, api.PublishRequest{Probe: inputs, ReadBack: readBack})
	require.Equal(w.t, api.SubmissionListed, submission.State, submission.Reason)
	require.Equal(w.t, api.SkillActive, submission.Listing.Health.State)
	return *submission.Listing
}

func (w *world) refusal(s *skill.Skill, inputs probe, readBack *api.ReadBack) string {
	w.t.Helper()
	submission := w.publishAs(w.seller, s, api.PublishRequest{Probe: inputs, ReadBack: readBack})
	require.Equal(w.t, api.SubmissionRejected, submission.State)
	requireNoPassword(w.t, submission.Reason)
	return submission.Reason
}

func (w *world) listing(id string) api.Listing {
	w.t.Helper()
	l, err := w.Catalog.Listing(w.t.Context(), id)
	require.NoError(w.t, err)
	return l
}

// nextCheck sweeps when the next checks are due, and returns a skill's status and code.
func (w *world) nextCheck(id string) (check string) {
	w.t.Helper()
	rules, err := w.Policy.Current(w.t.Context())
	require.NoError(w.t, err)
	w.Wait(rules.Trust.SweepEvery())
	w.Sweep()
	require.NoError(w.t, w.DB.QueryRow(w.t.Context(),
		`SELECT trim(status || ' ' || code) FROM checks WHERE skill = $1 ORDER BY number DESC LIMIT 1`, id).Scan(&check))
	return check
}

func requireNoPassword(t *testing.T, text string) {
	t.Helper()
	for _, login := range notesite.Logins {
		basic := base64.StdEncoding.EncodeToString([]byte(login.Username + ":" + login.Password))
		require.False(t, mask.New(login.Password, basic, hex.EncodeToString([]byte(login.Password))).Finds(text), text)
	}
}

// requireNothingLeaked looks in every table, the log, and all that the site was sent apart from its sign-ins.
func (w *world) requireNothingLeaked() {
	w.t.Helper()
	ctx := w.t.Context()
	rows, _ := w.DB.Query(ctx, `SELECT tablename FROM pg_tables WHERE schemaname = current_schema()`)
	tables, err := pgx.CollectRows(rows, pgx.RowTo[string])
	require.NoError(w.t, err)
	require.Contains(w.t, tables, "grounds")
	for _, table := range tables {
		var text string
		require.NoError(w.t, w.DB.QueryRow(ctx, `SELECT coalesce(string_agg(t::text, ' '), '') FROM `+table+` t`).Scan(&text))
		requireNoPassword(w.t, strings.ReplaceAll(text, `""`, `"`))
	}
	w.log.Lock()
	defer w.log.Unlock()
	requireNoPassword(w.t, w.log.String())
	w.site.Do(func() { requireNoPassword(w.t, fmt.Sprint(w.site.Seen, w.site.Notes)) })
}
