package learn_test

import (
	"io"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill/amend"
	"github.com/wayfare-market/wayfare/skill/sharing"
)

// newDocumentStore keeps JSON texts. Its edit reads one and puts back what change makes of it, as a page does.
func newDocumentStore(t *testing.T, documents given) (edit func(name, answer string, inputs given, change func(map[string]any)) *browser) {
	site := newPlannedSite(t, sessionRoutes{"/api/documents/{name}": func(w http.ResponseWriter, r *http.Request, _ given) {
		if sent, _ := io.ReadAll(r.Body); r.Method == http.MethodPut {
			documents[r.PathValue("name")] = string(sent)
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, documents[r.PathValue("name")])
	}})
	return func(name, answer string, inputs given, change func(map[string]any)) *browser {
		document, err := amend.Decode(documents[name])
		require.NoError(t, err)
		change(document.(map[string]any))
		return site.browse(answer, inputs).get("/api/documents/"+name).sendValue(http.MethodPut, "/api/documents/"+name, document)
	}
}

func recipes() given {
	return given{
		"soup":  `{"title":"Leek broth","serves":2,"note":"","tags":["warm"],"etag":"one"}`,
		"stew":  `{"title":"Bean pot","serves":4,"note":"","tags":["slow","cheap"],"etag":"two"}`,
		"salad": `{"title":"Greens","serves":1,"note":"No nuts","tags":["cold","raw","quick"],"etag":"three","source":{"page":12}}`,
	}
}

func TestARecordWithListsIsSentBackWithOnlyItsChange(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		change func(record map[string]any, text string)
		want   string
	}{
		"a member is set": {
			func(record map[string]any, text string) { record["title"] = text; delete(record, "etag") },
			`{"title":"Say \"crunch\"","serves":1,"note":"No nuts","tags":["cold","raw","quick"],"source":{"page":12}}`,
		},
		"an item is added": {
			func(record map[string]any, text string) { record["tags"] = append(record["tags"].([]any), text) },
			`{"title":"Greens","serves":1,"note":"No nuts","tags":["cold","raw","quick","Say \"crunch\""],"etag":"three","source":{"page":12}}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			withOneAndTwo(t, func(t *testing.T, some func(...*browser) []*browser) {
				documents := recipes()
				edit := newDocumentStore(t, documents)
				record := func(recipe, text string) *browser {
					return edit(recipe, text, given{"recipe": recipe, "text": text}, func(r map[string]any) { c.change(r, text) })
				}
				s := teach(t, "Update a recipe", some(record("soup", "Winter"), record("stew", "Sunday"))...)
				inputs := given{"recipe": "salad", "text": `Say "crunch"`}
				require.Equal(t, replay.Planned, new(replay.Runner).Run(t.Context(), s, replay.Call{Inputs: inputs, DryRun: true}).Status)
				result := accountOf("").run(t, s, inputs, true)
				require.Equal(t, replay.Succeeded, result.Status, result.Reason)
				require.JSONEq(t, c.want, documents["salad"])
			})
		})
	}
}

func TestOneRowOfADocumentIsChangedAndTheRestIsSentAsItIsNow(t *testing.T) {
	t.Parallel()
	withOneAndTwo(t, func(t *testing.T, some func(...*browser) []*browser) {
		documents := given{"config": `{"version":3,"options":{"port":80},"folders":[` +
			`{"label":"Alder","path":"/srv/one","paused":false},{"label":"Brindle","path":"/srv/two","paused":true}]}`}
		edit := newDocumentStore(t, documents)
		rename := func(row int, folder, label string) *browser {
			return edit("config", label, given{"folder": folder, "label": label}, func(config map[string]any) {
				config["folders"].([]any)[row].(map[string]any)["label"] = label
			})
		}
		s := teach(t, "Rename a folder", some(rename(0, "Alder", "North shed"), rename(1, "Brindle", "Rope walk"))...)
		shared, err := sharing.ShapeOf(s).Marshal()
		require.NoError(t, err)
		require.NotContains(t, string(shared), "/srv/")

		documents["config"] = `{"version":4,"folders":[{"label":"Elm","path":"/a"},{"label":"Fir","path":"/b","peers":[1]},{"label":"Oak"}]}`
		require.Equal(t, replay.Failed, accountOf("").run(t, s, given{"folder": "Yew", "label": "Loft"}, true).Status)
		result := accountOf("").run(t, s, given{"folder": "Fir", "label": "Loft"}, true)
		require.Equal(t, replay.Succeeded, result.Status, result.Reason)
		require.JSONEq(t, `{"version":4,"folders":[{"label":"Elm","path":"/a"},{"label":"Loft","path":"/b","peers":[1]},{"label":"Oak"}]}`,
			documents["config"])
	})
}

func TestAnAmendmentTaughtOnAnEmptyTextDestroysNoOther(t *testing.T) {
	t.Parallel()
	documents := recipes()
	s := teach(t, "Add a note to a recipe", newDocumentStore(t, documents)("soup", "Needs salt", given{"recipe": "soup", "note": "Needs salt"},
		func(record map[string]any) { record["note"] = "Needs salt" }))
	require.Equal(t, replay.Succeeded, accountOf("").run(t, s, given{"recipe": "stew", "note": "Soak first"}, true).Status)
	require.Equal(t, replay.Failed, accountOf("").run(t, s, given{"recipe": "salad", "note": "Wash well"}, true).Status)
	require.Equal(t, recipes()["salad"], documents["salad"])
}

func TestAChangeThatDependsOnTheOldRecordIsRefused(t *testing.T) {
	t.Parallel()
	for name, change := range map[string]func(map[string]any){
		"a count goes up": func(record map[string]any) { record["serves"] = 5 },
		"an item is numbered": func(record map[string]any) {
			record["tags"] = append(record["tags"].([]any), map[string]int{"position": 3})
		},
		"an item is removed":   func(record map[string]any) { record["tags"] = []string{"cheap"} },
		"an item is put first": func(record map[string]any) { record["tags"] = []string{"new", "slow", "cheap"} },
	} {
		t.Run(name, func(t *testing.T) {
			requireRefusal(t, "whole of tags", "Update a recipe", newDocumentStore(t, recipes())("stew", "Bean pot", given{"recipe": "stew"}, change))
		})
	}
}
