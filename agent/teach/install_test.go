package teach

import (
	"net/http"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/agent/recordings"
	"github.com/wayfare-market/wayfare/skill"
)

func TestASkillStaysIfItsSuccessorCannotBeSaved(t *testing.T) {
	t.Parallel()
	h := home.New(t.TempDir())
	lib := library.New(h)
	teacher := New(Parts{Library: lib, Recordings: recordings.New(h, recordings.Keys{})})
	done := recordedTask{site: "shop.example", intent: "Find stock"}
	stock := func(id string) *skill.Skill {
		return &skill.Skill{
			Format: skill.Format, ID: id, Name: "stock", Description: done.intent, Site: done.site,
			Steps:   []skill.Step{{Method: http.MethodGet, Origin: "https://shop.example", Path: "/"}},
			Outcome: skill.Outcome{As: skill.AsData, From: skill.Selector{In: skill.JSON}},
		}
	}
	earlier := renderedID(done.site, done.intent)
	require.NoError(t, lib.Install(stock(earlier), library.Source{}))
	// A folder in the file's place fails the write, as a full disk would.
	inTheWay := h.Path("skills", "successor.json")
	require.NoError(t, os.Mkdir(inTheWay, 0o700))
	require.Error(t, teacher.installLearned(stock("successor"), done, learnOptions{}))
	_, err := lib.Get(earlier)
	require.NoError(t, err)

	require.NoError(t, os.Remove(inTheWay))
	require.NoError(t, teacher.installLearned(stock("successor"), done, learnOptions{}))
	_, err = lib.Get(earlier)
	require.ErrorIs(t, err, library.ErrNotInstalled)
}
