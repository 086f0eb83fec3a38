package extract_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
)

func TestARowInsideAFoldIsFoundInItsColumns(t *testing.T) {
	t.Parallel()
	var table strings.Builder
	table.WriteString("<table><tr><th>shelf<th>name")
	for i := range 14_000 {
		name := "a storm lantern of brass, with a glass and two wicks"
		if i == 9000 {
			name = "rope"
		}
		fmt.Fprintf(&table, "<tr><td rowspan=2>%d<td>oar<tr><td>%s", i, name)
	}
	page := doc("text/html", table.String())
	page.FoldsPage = true
	require.True(t, page.IsFolded())
	require.NotContains(t, page.HTML().Text(), "rope")

	from := skill.Selector{In: skill.HTML, Rows: "tr", Where: []skill.Match{{Is: skill.Equals, Value: "${input.name}"}}}
	answer, err := page.Outcome(skill.Outcome{As: skill.AsTable, From: from}, rope)
	require.NoError(t, err)
	require.Equal(t, []any{map[string]any{"shelf": "9000", "name": "rope"}}, answer.Value)
}

func TestARecordIsFoundInAnObjectThatStaysText(t *testing.T) {
	t.Parallel()
	var members strings.Builder
	for i := range 45_000 {
		fmt.Fprintf(&members, `"ware number %d":{"shelf":%[1]d},`, i)
	}
	stock := doc("application/json", `{`+members.String()+`"rope":{"shelf":"loft"}}`)
	for _, from := range []skill.Selector{
		{In: skill.JSON, Path: "/rope/shelf"},
		{In: skill.JSON, Rows: "/~entries/*", Where: []skill.Match{{Path: "/key", Is: skill.Equals, Value: "rope"}}, Path: "/value/shelf"},
	} {
		found, err := stock.Values(from, rope)
		require.NoError(t, err)
		require.Len(t, found, 1)
		require.Equal(t, "loft", found[0].Value)
	}
	answer, err := stock.Outcome(skill.Outcome{As: skill.AsData, From: skill.Selector{In: skill.JSON}}, rope)
	require.NoError(t, err)
	encoded, err := json.Marshal(answer.Value)
	require.NoError(t, err)
	require.Equal(t, stock.Text(), string(encoded))
}

func TestAbsurdDepthIsTooLargeInEveryFormat(t *testing.T) {
	t.Parallel()
	for media, outcome := range map[string]skill.Outcome{
		"text/html": {As: skill.AsPage, From: skill.Selector{In: skill.HTML}},
		"text/xml":  {As: skill.AsData, From: skill.Selector{In: skill.XML}},
	} {
		_, err := doc(media, strings.Repeat("<div>", 600)).Outcome(outcome, rope)
		require.ErrorIs(t, err, extract.ErrTooLarge, media)
	}
}
