package extract_test

import (
	"encoding/json"
	"net/http"
	"net/url"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
)

func TestCellsStayInTheirColumns(t *testing.T) {
	for name, c := range map[string]struct{ table, want string }{
		"tall cells": {
			`<tr><th>a<th>b<th>c<tr><td rowspan=2>1<td>2<td rowspan=0>3<tr><td>4<tr><td>5<td>6<tbody><tr><td>7`,
			`[{"a":"1","b":"2","c":"3"},{"a":"1","b":"4","c":"3"},{"a":"5","b":"6","c":"3"},{"a":"7"}]`,
		},
		"tall and wide": {
			`<tr><th>a<th>b<th>c<tr><td rowspan=2 colspan=2>1<td>2<tr><td>3`,
			`[{"a":"1","c":"2"},{"a":"1","c":"3"}]`,
		},
		"spacers": {
			`<tr><th>a<th>b<tr><td>1<td>2<tr><td colspan=2> <tr><td colspan=2>3<tr><td colspan=2>`,
			`[{"a":"1","b":"2"},{"a":"3"}]`,
		},
		"only a spacer": {`<tr><th>a<th>b<tr><td colspan=2>`, `[{"a":""}]`},
		"two rows of headers": {
			`<thead><tr><th colspan=5>Tides<tr><th rowspan=2>Port<th colspan=2>May<th colspan=2>June` +
				`<tr><th>Low<th>High<th>Low<th>Mean<tbody><tr><td>Vik<td>1<td>2<td>3<td>4`,
			`[{"Port":"Vik","May Low":"1","High":"2","June Low":"3","Mean":"4"}]`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			doc := extract.NewDoc(&url.URL{}, http.StatusOK, http.Header{"Content-Type": {"text/html"}}, []byte("<table>"+c.table))
			answer, err := doc.Outcome(skill.Outcome{As: skill.AsTable, From: skill.Selector{In: skill.HTML, Rows: "tr"}}, nil)
			require.NoError(t, err)
			got, err := json.Marshal(answer.Value)
			require.NoError(t, err)
			require.JSONEq(t, c.want, string(got))
		})
	}
}

func TestAnAmountIsGivenOnlyIfItIsCertain(t *testing.T) {
	for text, want := range map[string]string{
		"$1,250.50": "1250.50", "1 250,5 € a day": "1250.5", "¥3,400": "3400", "£7": "7",
		"$3.459": "", "-$4": "", "$3k": "", "$4 to $6": "", "12 kg": "",
	} {
		got, _ := extract.Amount(text)
		require.Equal(t, want, string(got), text)
	}
}
