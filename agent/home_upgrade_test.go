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

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/agent/publish"
	"github.com/wayfare-market/wayfare/learn/trace"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/export"
)

func everyFileOf(t *testing.T, dir string) (all string) {
	t.Helper()
	require.NoError(t, fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			var data []byte
			data, err = os.ReadFile(filepath.Join(dir, path))
			all += string(data)
		}
		return err
	}))
	return all
}

func TestRecordingsAreEncryptedAlsoThoseOfTheFirstRelease(t *testing.T) {
	t.Parallel()
	const body = "benutzer=mara&kennwort=Schilfrohr"
	recording := func(word string) trace.Recording {
		return trace.Recording{Inputs: map[string]string{"word": word}, Exchanges: []trace.Exchange{{RequestBody: []byte(body)}}}
	}
	old := New(t.TempDir())
	plain, err := json.Marshal(recording("rope"))
	require.NoError(t, err)
	require.NoError(t, home.WritePrivate(filepath.Join(old.Home.Dir, "version"), []byte("1\n")))
	require.NoError(t,
		home.WritePrivate(filepath.Join(old.Recordings.Dir("shop.example", "Search"), "20260101T000000.json"), plain))
	require.Contains(t, everyFileOf(t, old.Home.Dir), base64.StdEncoding.EncodeToString([]byte(body)))

	a, err := Open(old.Home.Dir)
	require.NoError(t, err)
	_, alike, err := a.Recordings.Keep("shop.example", "Search", recording("tar"))
	require.NoError(t, err)
	require.Equal(t, []trace.Recording{recording("rope"), recording("tar")}, alike)
	require.NotRegexp(t, "Schilfrohr|"+base64.StdEncoding.EncodeToString([]byte(body)), everyFileOf(t, a.Home.Dir))
}

func TestAnEarlierReleasesSkillRunsAndItsConstantsAreUnsettled(t *testing.T) {
	t.Parallel()
	c := newChandlery(t)
	s := c.search("as-stored", "Find goods")
	s.Steps[0].Query = append(s.Steps[0].Query, skill.Pair{Name: "kennwort", Value: "Schilfrohr"})
	stored, err := json.Marshal(library.Entry{Skill: s})
	require.NoError(t, err)
	require.NoError(t, home.WritePrivate(c.Home.Path("skills", s.ID+".json"), stored))

	market, client := newListeningMarket(t, c.Agent)
	_, err = c.Publisher.Publish(t.Context(), client, s.ID, api.PublishRequest{})
	require.ErrorAs(t, err, new(*publish.UnsettledError))
	require.Empty(t, market.all())

	shape, err := c.Library.Shape(s.ID)
	require.NoError(t, err)
	files, err := export.Files(shape)
	require.NoError(t, err)
	for name, data := range files {
		require.NotRegexp(t, "Schilfrohr|as-stored", string(data), name)
	}
	exportedID := regexp.MustCompile(`wayfare run (\S+)`).FindSubmatch(files["SKILL.md"])[1]
	for _, id := range []string{s.ID, string(exportedID)} {
		result, err := c.Runner.Run(t.Context(), id, replay.Call{Inputs: map[string]string{"word": "lamp"}})
		require.NoError(t, err)
		require.Contains(t, string(result.Result), "storm lamp")
	}
}
