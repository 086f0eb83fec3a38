package search

import (
	"context"
	"errors"
	"fmt"
	"hash/crc64"
	"log/slog"
	"math"
	"math/rand/v2"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/testdb"
	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/catalog"
	"github.com/wayfare-market/wayfare/marketplace/policy"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/x402/chain"
	"github.com/wayfare-market/wayfare/x402/solana"
)

// A model gives each word a direction of its own. It reads "railway" as "train", which no stemmer does.
type model struct {
	name       string
	dimensions int
	down, hung atomic.Bool
	calls      atomic.Int64
}

func (m *model) Name() string { return m.name }

func (m *model) Embed(ctx context.Context, texts ...string) ([][]float32, error) {
	m.calls.Add(1)
	if m.hung.Load() {
		<-ctx.Done()
	}
	if m.down.Load() || ctx.Err() != nil {
		return nil, errors.New("the model is down")
	}
	vectors := make([][]float32, len(texts))
	for i, text := range texts {
		sum := make([]float64, m.dimensions)
		for _, word := range words.Of(text) {
			if word == "railway" {
				word = "train"
			}
			random := rand.New(rand.NewPCG(crc64.Checksum([]byte(m.name+word), crc64.MakeTable(crc64.ECMA)), 0))
			for j := range sum {
				sum[j] += random.NormFloat64()
			}
		}
		var length float64
		for _, value := range sum {
			length = math.Hypot(length, value)
		}
		for _, value := range sum {
			vectors[i] = append(vectors[i], float32(value/length))
		}
	}
	return vectors, nil
}

type fixture struct {
	*Service
	t     *testing.T
	model *model
	now   time.Time
}

func newFixture(t *testing.T) *fixture {
	t.Parallel()
	f := &fixture{t: t, model: &model{name: "first", dimensions: 256}, now: time.Date(2030, 1, 31, 12, 0, 0, 0, time.UTC)}
	f.Service = &Service{
		DB: testdb.New(t), Policy: policy.Default(), Embedder: f.model,
		Now: func() time.Time { return f.now }, Logger: slog.New(slog.NewTextHandler(t.Output(), nil)),
	}
	return f
}

// replica returns another replica of the same market, with another model.
func (f *fixture) replica(m Embedder) *fixture {
	return &fixture{t: f.t, Service: &Service{DB: f.DB, Policy: f.Policy, Embedder: m, Now: f.Now, Logger: f.Logger}}
}

func newSkill(id, description string) *skill.Skill {
	return &skill.Skill{
		Format: skill.Format, ID: id, Name: "a", Description: description, Site: "127.0.0.1:1",
		Steps:   []skill.Step{{Method: "GET", Origin: "http://127.0.0.1:1", Path: "/"}},
		Outcome: skill.Outcome{As: skill.AsData, From: skill.Selector{In: skill.JSON}},
	}
}

// many returns n skills whose descriptions end in a word of their own.
func many(prefix string, n int, description string) (skills []*skill.Skill) {
	for i := range n {
		skills = append(skills, newSkill(fmt.Sprint(prefix, i), fmt.Sprint(description, " ", prefix, i)))
	}
	return skills
}

func (f *fixture) list(skills ...*skill.Skill) {
	f.t.Helper()
	listed := &catalog.Editor{DB: f.DB, Policy: f.Policy, Index: f.Service, Now: f.Now}
	require.NoError(f.t, listed.Import(f.t.Context(), solana.NewKey().Address(), skills...))
}

// reindex does what listing a new version does to the index.
func (f *fixture) reindex(s *skill.Skill) error {
	write, err := f.Prepare(f.t.Context(), s)
	if err != nil {
		return err
	}
	return pgx.BeginFunc(f.t.Context(), f.DB, func(tx pgx.Tx) error { return write(f.t.Context(), tx) })
}

func (f *fixture) exec(sql string, args ...any) {
	f.t.Helper()
	_, err := f.DB.Exec(f.t.Context(), sql, args...)
	require.NoError(f.t, err)
}

func (f *fixture) find(request api.SearchRequest) api.SearchResults {
	f.t.Helper()
	found, err := f.Find(f.t.Context(), chain.Address{}, request)
	require.NoError(f.t, err)
	return found
}

func (f *fixture) ids(query string) []string {
	f.t.Helper()
	return idsOf(f.find(api.SearchRequest{Query: query}).Results)
}

func idsOf(results []api.Result) (ids []string) {
	for _, r := range results {
		ids = append(ids, r.ID)
	}
	return ids
}
