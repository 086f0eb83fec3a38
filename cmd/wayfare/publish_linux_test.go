package main

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/replay"
)

func TestPublishShowsWhatLeavesAndAsksAboutTheRestOnce(t *testing.T) {
	m := testmarket.New(t)
	settleIn(t, m, m.Buyer(0))
	shop := m.ShopSkill("Find stock").Steps[0].Origin
	har, examples := filepath.Join(t.TempDir(), "a.har"), filepath.Join(t.TempDir(), "examples.json")
	require.NoError(t, os.WriteFile(har, fmt.Appendf(nil, `{"log":{"entries":[{"request":{"method":"GET","url":"%s/stock?q=ladder&kind=goods&near=Kleinau"},
		"response":{"status":200,"content":{"text":"[{\"name\":\"rope ladder\"}]"}}}]}}`, shop), 0o600))
	require.NoError(t, os.WriteFile(examples, []byte(`[{"inputs":{"word":"ladder"},"answer":"rope ladder"}]`), 0o600))
	id := jsonOf[learnReport](t, 0, "learn", har, "--intent", "Find stock", "--examples", examples).Skill
	publish := []string{"publish", id, "--probe", "word=lamp", "--probe", "near=London"}

	asked := jsonOf[unsentSkill](t, exitInputRequired, publish...)
	require.Equal(t, "unsettled_values", asked.Code)
	require.Equal(t, []string{"kind", "near"}, []string{asked.Unsettled[0].Label, asked.Unsettled[1].Label})
	require.NotRegexp(t, "goods|Kleinau", asked.YAML)
	require.Contains(t, jsonOf[failure](t, exitUsage, append(publish, "--keep", "knid")...).Error, "it withholds: kind, near")

	shown := atTerminal(t, 0, "yes\nno\n", append(publish, "--dry-run")...)
	require.Contains(t, shown, "GET "+shop+"/stock?q={word}&kind=goods&near={near}")
	require.Contains(t, shown, `near: "Kleinau" (you chose to withhold it)`)

	planned := jsonOf[unsentSkill](t, 0, append(publish, "--dry-run")...)
	require.Equal(t, replay.Planned, planned.Status)
	exported := jsonOf[exportReport](t, 0, "export", id, "--out", t.TempDir())
	require.Equal(t, []string{"near"}, exported.Withheld)
	source, err := os.ReadFile(filepath.Join(exported.Dir, "skill.yaml"))
	require.NoError(t, err)
	require.Equal(t, planned.YAML, string(source))
	require.Empty(t, m.ColumnsHolding("/stock"), "nothing has been sent")
}
