package main

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/testdb"
	"github.com/wayfare-market/wayfare/marketplace/catalog"
	"github.com/wayfare-market/wayfare/marketplace/policy"
	"github.com/wayfare-market/wayfare/marketplace/search"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/x402/chain"
)

func TestReembedEmbedsTheCatalogueOrWhatIsMissing(t *testing.T) {
	url := testdb.URL(t)
	db, err := pgxpool.New(t.Context(), url)
	require.NoError(t, err)
	t.Cleanup(db.Close)
	listed := &catalog.Editor{DB: db, Policy: policy.Default(), Index: &search.Service{DB: db}, Now: time.Now}
	require.NoError(t, listed.Import(t.Context(), chain.Address{}, &skill.Skill{
		Format: skill.Format, ID: "trains", Name: "trains", Site: "rail.example",
		Steps:   []skill.Step{{Method: "GET", Origin: "https://rail.example", Path: "/"}},
		Outcome: skill.Outcome{As: skill.AsData, From: skill.Selector{In: skill.JSON}},
	}))
	embedded := func(flag string) int {
		code, stdout, stderr := wayfared(t, "reembed", "--database-url", url, "--json", flag)
		require.Zero(t, code, stderr)
		var report struct{ Embedded int }
		require.NoError(t, json.Unmarshal([]byte(stdout), &report))
		return report.Embedded
	}
	require.Equal(t, []int{1, 0, 1}, []int{embedded("--missing"), embedded("--missing"), embedded("--drop-others")})

	code, _, stderr := wayfared(t, "reembed", "--database-url", url, "--model", "none")
	require.Equal(t, 1, code)
	require.Contains(t, stderr, "needs a model")
}
