package agent

import (
	"encoding/base64"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/learn"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/export"
)

func everyFileOf(t *testing.T, home string) (all string) {
	t.Helper()
	require.NoError(t, fs.WalkDir(os.DirFS(home), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			var data []byte
			data, err = os.ReadFile(filepath.Join(home, path))
			all += string(data)
		}
		return err
	}))
	return all
}

func TestRecordingsAreEncryptedAlsoThoseOfTheFirstRelease(t *testing.T) {
	t.Parallel()
	const body = "benutzer=mara&kennwort=Schilfrohr"
	recording := func(word string) learn.Recording {
		return learn.Recording{Inputs: map[string]string{"word": word}, Exchanges: []learn.Exchange{{RequestBody: []byte(body)}}}
	}
	old := &Agent{home: t.TempDir()}
	plain, err := json.Marshal(recording("rope"))
	require.NoError(t, err)
	require.NoError(t, writePrivate(filepath.Join(old.home, "version"), []byte("1\n")))
	require.NoError(t, writePrivate(filepath.Join(old.recordingsDir("shop.example", "Search"), "20260101T000000.json"), plain))
	require.Contains(t, everyFileOf(t, old.home), base64.StdEncoding.EncodeToString([]byte(body)))

	a, err := Open(old.home)
	require.NoError(t, err)
	_, alike, err := a.keepRecording("shop.example", "Search", recording("tar"))
	require.NoError(t, err)
	require.Equal(t, []learn.Recording{recording("rope"), recording("tar")}, alike)
	require.NotRegexp(t, "Schilfrohr|"+base64.StdEncoding.EncodeToString([]byte(body)), everyFileOf(t, a.home))
}

func TestAnEarlierReleasesSkillRunsAndItsConstantsAreUnsettled(t *testing.T) {
	t.Parallel()
	c := newChandlery(t)
	s := c.search("as-stored", "Find goods")
	s.Steps[0].Query = append(s.Steps[0].Query, skill.Pair{Name: "kennwort", Value: "Schilfrohr"})
	stored, err := json.Marshal(installed{Skill: s})
	require.NoError(t, err)
	require.NoError(t, writePrivate(c.skillPath(s.ID), stored))

	market, client := newListeningMarket(t, c.Agent)
	_, err = c.Publish(t.Context(), client, s.ID, api.PublishRequest{})
	require.ErrorAs(t, err, new(*UnsettledError))
	require.Empty(t, market.all())

	shape, err := c.Shape(s.ID)
	require.NoError(t, err)
	files, err := export.Files(shape)
	require.NoError(t, err)
	for name, data := range files {
		require.NotRegexp(t, "Schilfrohr|as-stored", string(data), name)
	}
	exportedID := regexp.MustCompile(`wayfare run (\S+)`).FindSubmatch(files["SKILL.md"])[1]
	for _, id := range []string{s.ID, string(exportedID)} {
		result, err := c.Run(t.Context(), id, replay.Call{Inputs: map[string]string{"word": "lamp"}})
		require.NoError(t, err)
		require.Contains(t, string(result.Result), "storm lamp")
	}
}
