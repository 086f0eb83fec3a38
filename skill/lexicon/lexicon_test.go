package lexicon

import (
	"io/fs"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func listOf(file string) *List { return &List{index: func() *index { return newIndex(file) }} }

func TestAnEntryIsFoundHoweverItIsSpelt(t *testing.T) {
	list := listOf("# no: comment\nde: lösch{en,e}, *entfernen, in den korb\nru: удалить\nja: 削除\nth: ลบ\nvi: =thêm\npl: usuń\nar: أضف")
	for _, name := range []string{
		"Löschen", "/artikel/loeschen", "LOSCHEN", "doLoesche2", "XMLLöschen", "lo\u0308schen", "artikelentfernen", "in-den-korb",
		"УДАЛИТЬ", "udalit_tovar", "記事を削除する", "id削除", "ลบสินค้า", "Thêm", "usun", "اضف",
	} {
		assert.True(t, list.In(name), name)
	}
	for _, name := range []string{"gelöscht", "löschend", "entfernend", "in den", "削 x 除", "them", "comment", ""} {
		assert.False(t, list.In(name), name)
	}
}

func TestAMatchSaysWhereItStandsAndInWhichLanguage(t *testing.T) {
	list := listOf("en: add, add to\nja: 追加")
	text := Prose("Add to PayPal, 本を追加")
	require.Equal(t, []Match{{0, 2, "en"}, {0, 1, "en"}, {5, 7, "ja"}}, list.Find(text))
	require.Equal(t, "Add to PayPal 本を追加", text.String())
	require.True(t, list.Is("addTo"))
	require.False(t, list.Is("add to cart"))
}

func TestEveryListIsWellFormed(t *testing.T) {
	line := regexp.MustCompile(`^[a-z]{2}: [^{}]*(\{[^{}]*\}[^{}]*)*$`)
	require.NoError(t, fs.WalkDir(files, "words", func(path string, file fs.DirEntry, err error) error {
		if err != nil || file.IsDir() {
			return err
		}
		data, err := files.ReadFile(path)
		for text := range strings.Lines(string(data)) {
			if text = strings.TrimSpace(text); text != "" && text[0] != '#' {
				assert.Regexp(t, line, text, path)
				assert.NotContains(t, splitEntries(text), "", path)
			}
		}
		return err
	}))
}

// BenchmarkReadingTheLists measures what a short-lived command pays for the words that judge a skill.
func BenchmarkReadingTheLists(b *testing.B) {
	paths, err := fs.Glob(files, "words/effects/*.txt")
	require.NoError(b, err)
	for b.Loop() {
		for _, path := range paths {
			data, _ := files.ReadFile(path)
			newIndex(string(data))
		}
	}
}
