package listfile

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/wayfare-market/wayfare/skill"
)

var columns = Columns{Ignored: []string{"notes"}, Inputs: []skill.Input{
	{Name: "part_name", Type: skill.TypeString, Required: true}, {Name: "size", Type: skill.TypeNumber},
}}

func TestAListReadsTheSameHoweverItWasSaved(t *testing.T) {
	t.Parallel()
	const clean = "part_name,size\n\"rope, blå\",007\ntar,\n"
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	require.NoError(t, err)
	for _, text := range []string{
		"```csv\n" + clean + "```\n",
		clean, wide, "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"), strings.ReplaceAll(clean, "\n", "\r"),
		"Parts for \"May\";;\n\nSize;Part Name;\n007;rope, blå;\n;;\n;tar;\n",
		"sep=|\npartName|Notes|size\nrope, blå|x|007\npartName|Notes|size\ntar",
		"size\tpart-name\n 007\trope, blå\n\ttar\n",
		"part_name, size\n\"rope, blå\", \"=\"\"007\"\"\"\ntar\n",
		"part_name,size\n\"rope, blå\",=\"007\"\ntar\n",
		`[{"part_name": "rope, blå", "size": "007"}, "tar"]`,
		"// May\n{\"parts\": [{\"Part Name\": \"rope, blå\", \"size\": \"007\", \"notes\": []}, {\"part_name\": \"tar\"},]}",
		"{\"part_name\": \"rope, blå\", \"size\": \"007\"}\n{\"part_name\": \"tar\", \"size\": null}\n",
	} {
		list, err := Read(strings.NewReader(text), columns)
		require.NoError(t, err, text)
		require.Equal(t, []map[string]string{{"part_name": "rope, blå", "size": "007"}, {"part_name": "tar"}}, list.Each, text)
	}
}

func TestAListThatCouldBeMisreadSaysWhy(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"rope\ntar\n":                            "no row names the inputs",
		"part_name\n":                            "no rows",
		"part_name,sise\nrope,1\n":               `"sise" is none of the inputs`,
		"part_name,Part Name\nrope,tar\n":        "there twice",
		"part_name\nrope\nrope, blue\n":          `line 3: "blue" is under no heading`,
		"part_name\n\"rope\ntar\n":               "line 2 has a quotation mark",
		"part_name\n4.00638E+12\n":               "rounded",
		"part_name;size\nrope;1.204\n":           "two ways",
		"part_name\nbl\xe5\n":                    "not UTF-8",
		"PK\x03\x04":                             "workbook",
		"[\n{\"part_name\": rope}]":              "line 2 is not valid JSON",
		`[{"part_name": "a", "part_name": "b"}]`: "duplicate",
		`[{"part_name": [["rope"]]}]`:            "item 1: part_name must be a string",
		strings.Repeat("[", 1<<20):               "not valid JSON",
	} {
		_, err := Read(strings.NewReader(text), columns)
		require.ErrorContains(t, err, want, "%.80s", text)
	}
}

func TestAMisspeltMemberOfAStepIsAnError(t *testing.T) {
	t.Parallel()
	steps, err := ReadSteps(strings.NewReader(`{"steps": [{"skill": "a", "inputs": {"n": 12345678901234567890}, "limit": 1}]}`))
	require.NoError(t, err)
	require.Equal(t, "12345678901234567890", steps[0].Inputs["n"])
	require.Equal(t, 1, steps[0].Limit)
	_, err = ReadSteps(strings.NewReader(`[{"skill": "a", "limt": 1}]`))
	require.ErrorContains(t, err, `step 1 has a mistake at "/limt"`)
}
