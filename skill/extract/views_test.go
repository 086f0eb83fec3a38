package extract_test

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
)

func TestNestedReferencesCannotMultiplyTheirLimits(t *testing.T) {
	const bomb = `[[1,1,1,1,1,1,1,1],[2,2,2,2,2,2,2,2],[3,3,3,3,3,3,3,3],[4,4,4,4,4,4,4,4],7]`
	read := func(body, path string) (extract.Answer, error) {
		doc := extract.NewDoc(&url.URL{}, http.StatusOK, http.Header{}, []byte(body))
		return doc.Outcome(skill.Outcome{As: skill.AsData, From: skill.Selector{In: skill.JSON, Path: path}}, nil)
	}
	answer, err := read(`{"a":"[\"oar\"]"}`, "/a/~devalue")
	require.NoError(t, err)
	require.Equal(t, "oar", answer.Value)
	_, err = read(`{"a":"`+bomb+`"}`, "/a/~devalue")
	require.Error(t, err)
	_, err = read(`["[\"oar\"]"]`, "/~devalue/~devalue")
	require.ErrorIs(t, err, extract.ErrTooLarge)
}
