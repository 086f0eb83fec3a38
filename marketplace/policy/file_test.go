package policy

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/wayfare-market/wayfare/internal/keyvalue"
)

func applied(to Policy, file string) (Policy, error) {
	e, err := ReadEdit(strings.NewReader(file))
	if err == nil {
		to.Version = e.Base
		err = keyvalue.Set(&to, e.Set)
	}
	return to, err
}

func TestEverySettingSurvivesBothFormsOfTheFile(t *testing.T) {
	asJSON, err := json.Marshal(Default())
	require.NoError(t, err)
	for _, file := range []string{Default().Text(), string(asJSON)} {
		got, err := applied(Policy{}, file)
		require.NoError(t, err)
		require.Equal(t, Default(), got)
	}
}

func TestAFileIsReadAsPeopleSaveIt(t *testing.T) {
	const clean = "version = 4\nsearch_fee = $0.002\nrank.floor = 0.5\n"
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	require.NoError(t, err)
	want := Default()
	want.Version, want.SearchFee, want.Rank.Floor = 4, 2000, 0.5
	for _, file := range []string{
		clean, wide, "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n\r\n"),
		"# Spring fees\n\tVERSION=4\rSearch-Fee=0.002 # doubled\rrank.floor\t=\t.5",
		"version = '4'\nsearch_fee = \"$0.002\"\nrank.floor = \"0.5\"",
		`{"version": 4, "search_fee": 2000, "rank": {"floor": 0.5}}`,
		`{"Version": "4", "search_fee": "$0.002", "rank.floor": "0.5"}`,
	} {
		got, err := applied(Default(), file)
		require.NoError(t, err, file)
		require.Equal(t, want, got, file)
	}
}

func TestAnUnclearFileIsRefusedWithItsCause(t *testing.T) {
	for file, want := range map[string]string{
		"":                                   "no setting",
		"search_fee: 0.002":                  "KEY=VALUE",
		"search_fee = 0,002":                 "decimal point",
		"search_fee = 0.002\nsearch_fee = 1": "given twice",
		"version = 1\nversion = 2":           "given twice",
		"version = 1.5\nsearch_fee = 0.002":  "not a whole number",
		`{"search_fee": 1, "search_fee": 2}`: "given twice",
		`{"search_fee": 0.002}`:              "whole micro-USDC",
		`{"search_fee": "2000"}`:             "could be dollars or micro-USDC",
		`{"rank": {"floor": null}}`:          "must be a number",
		`{"search_fee": 2000,}`:              "not JSON",
		strings.Repeat("#", maxFileBytes+1):  "at most",
		strings.Repeat(`{"a":`, 99) + "1" + strings.Repeat("}", 99): "must be a number",
	} {
		_, err := applied(Default(), file)
		require.ErrorContains(t, err, want, file)
	}
}
