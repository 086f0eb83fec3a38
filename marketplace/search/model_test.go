package search

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/wayfare-market/wayfare/marketplace/api"
)

func TestWithTheModelDownWordsAreMatchedAndVectorsComeLater(t *testing.T) {
	f := newFixture(t)
	f.model.down.Store(true)
	f.list(newSkill("train", "train departures"))
	found := f.find(api.SearchRequest{Query: "trains"})
	require.Equal(t, []string{"train"}, idsOf(found.Results))
	require.True(t, found.Lexical)
	require.Contains(t, found.Message, "only words were matched")
	require.Error(t, f.EmbedMissing(t.Context()))

	f.model.down.Store(false)
	require.Equal(t, []string{"train"}, f.ids("trains"))
	require.Empty(t, f.ids("railway"))
	require.NoError(t, f.EmbedMissing(t.Context()))
	require.Equal(t, []string{"train"}, f.ids("railway"))
}

func TestOnlyOneSearchWaitsForAModelThatHangs(t *testing.T) {
	f := newFixture(t)
	f.list(newSkill("train", "train departures"))
	f.model.hung.Store(true)
	f.model.calls.Store(0)
	for range 3 {
		found := f.find(api.SearchRequest{Query: "train"})
		require.True(t, found.Lexical)
		require.Len(t, found.Results, 1)
	}
	require.EqualValues(t, 1, f.model.calls.Load())
	f.model.hung.Store(false)
	f.now = f.now.Add(slowModelPause)
	require.False(t, f.find(api.SearchRequest{Query: "train"}).Lexical)
}

func TestEachModelSeesOnlyItsOwnVectors(t *testing.T) {
	for _, dimensions := range []int{256, 3072} {
		t.Run(fmt.Sprint(dimensions), func(t *testing.T) {
			f := newFixture(t)
			f.list(append(many("other", embedBatch, "soup"), newSkill("train", "train departures"))...)
			next := f.replica(&model{name: "second", dimensions: dimensions})
			entries, err := next.Nearest(t.Context(), "railway", 10)
			require.NoError(t, err)
			require.Empty(t, entries)

			done, err := next.Reembed(t.Context(), false, func(int) {
				require.Equal(t, []string{"train"}, f.ids("railway"))
				require.Equal(t, []string{"train"}, next.ids("train departures"))
			})
			require.NoError(t, err)
			require.Equal(t, embedBatch+1, done)
			require.Equal(t, []string{"train"}, next.ids("railway"))
			done, err = next.Reembed(t.Context(), true, func(int) {})
			require.NoError(t, err)
			require.Zero(t, done)

			require.NoError(t, next.DropOtherModels(t.Context()))
			require.Equal(t, []string{"train"}, next.ids("railway"))
			require.Empty(t, f.ids("railway"))
		})
	}
}

func TestANewVersionReplacesWordsAndVectorsOfEveryModel(t *testing.T) {
	f := newFixture(t)
	f.list(many("skill", 4, "train departures")...)
	next := f.replica(&model{name: "second", dimensions: 128})
	require.NoError(t, next.EmbedMissing(t.Context()))

	var group errgroup.Group
	for _, s := range many("skill", 4, "soup recipes") {
		group.Go(func() error { return f.reindex(s) })
		group.Go(func() error { return f.reindex(s) })
		group.Go(func() error { _, err := next.Reembed(t.Context(), false, func(int) {}); return err })
	}
	require.NoError(t, group.Wait())
	for _, searcher := range []*fixture{f, next, f.replica(nil)} {
		require.Empty(t, searcher.ids("train departures"))
		require.Len(t, searcher.ids("soup recipes"), 4)
	}
	var total, miscounted int
	require.NoError(t, f.DB.QueryRow(t.Context(), `
		SELECT sum(entries) FILTER (WHERE term = ''),
			count(*) FILTER (WHERE term <> '' AND entries <> (SELECT count(*) FROM search_postings p WHERE p.term = t.term))
		FROM search_terms t`).Scan(&total, &miscounted))
	require.Equal(t, 4, total)
	require.Zero(t, miscounted)
}
