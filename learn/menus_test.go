package learn_test

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/replay"
)

func TestACodeIsFoundByItsLabelInAnyShapeOfMenu(t *testing.T) {
	t.Parallel()
	for _, menu := range []string{
		`{"DVR": "Dover", "LEI": "Leith", "SIV": "St Ives"}`,
		`{"ports": {"DVR": {"name": "Dover", "open": true}, "LEI": {"name": "Leith"}, "SIV": {"name": "St Ives"}}}`,
		`{"Dover": "DVR", "Leith": "LEI", "St Ives": "SIV"}`,
		`{"choices": [["DVR", "Dover"], ["LEI", "Leith"], ["SIV", "St Ives"]]}`,
	} {
		t.Run(menu, func(t *testing.T) {
			withOneAndTwo(t, func(t *testing.T, some func(...*browser) []*browser) {
				site := newPlannedSite(t, sessionRoutes{
					"GET /ports": func(w http.ResponseWriter, _ *http.Request, _ given) { writeJSON(w, json.RawMessage(menu)) },
					"GET /tides": func(w http.ResponseWriter, r *http.Request, _ given) {
						writeJSON(w, given{"high": given{"DVR": "noon", "LEI": "dusk", "SIV": "dawn"}[r.FormValue("at")]})
					},
				})
				s := teach(t, "Show the tides of a port", some(
					site.browse("noon", given{"port": "Dover"}).get("/ports").get("/tides?at=DVR"),
					site.browse("dusk", given{"port": "Leith"}).get("/ports").get("/tides?at=LEI"))...)
				require.JSONEq(t, `{"high":"dawn"}`, accountOf("").read(t, s, given{"port": "St Ives"}))
			})
		})
	}
}

func TestAScriptsMenuIsConsultedThoughItsValuesLookTyped(t *testing.T) {
	t.Parallel()
	for menu, spell := range map[string]func(string) string{
		`{"dover": "Dover", "leith": "Leith", "p7": "St Ives"}`:                                                             strings.ToLower,
		`[{"label": "Dover", "value": "Dover"}, {"label": "Leith", "value": "Leith"}, {"label": "St Ives", "value": "p7"}]`: strings.Clone,
	} {
		site := newPlannedSite(t, sessionRoutes{
			"GET /ports": func(w http.ResponseWriter, _ *http.Request, _ given) { writeJSON(w, json.RawMessage(menu)) },
			"GET /tides": func(w http.ResponseWriter, r *http.Request, _ given) {
				writeJSON(w, given{"high": given{"dover": "noon", "leith": "dusk", "p7": "dawn"}[strings.ToLower(r.FormValue("at"))]})
			},
		})
		record := func(port, answer string) *browser {
			return site.browse(answer, given{"port": port}).get("/ports").get("/tides?at=" + spell(port))
		}
		s := teach(t, "Show the tides of a port", record("Dover", "noon"), record("Leith", "dusk"))
		require.JSONEq(t, `{"high":"dawn"}`, accountOf("").read(t, s, given{"port": "St Ives"}), menu)
	}
}

func TestTheTopOfParallelListsMustHaveTheTypedName(t *testing.T) {
	t.Parallel()
	site := newPlannedSite(t, sessionRoutes{
		"GET /suggest": func(w http.ResponseWriter, r *http.Request, _ given) {
			writeJSON(w, json.RawMessage(given{
				"Dover": `{"names": ["Dover", "Dover West"], "ids": ["4101", "4102"]}`,
				"Leith": `{"names": ["Leith"], "ids": ["4203"]}`,
				"Oban":  `{"names": ["Oban", "Oban Bay"], "ids": ["4407", "4408"]}`,
				"Ryde":  `{"names": ["Ryde Pier", "Ryde"], "ids": ["4305", "4306"]}`,
			}[r.FormValue("q")]))
		},
		"GET /sailings/{id}": func(w http.ResponseWriter, r *http.Request, _ given) {
			writeJSON(w, given{"ferry": given{"4101": "Fulmar", "4203": "Gannet", "4305": "Petrel", "4407": "Tern"}[r.PathValue("id")]})
		},
	})
	s := teach(t, "Show the ferry from a port",
		site.browse("Fulmar", given{"port": "Dover"}).get("/suggest?q=Dover").get("/sailings/4101"),
		site.browse("Gannet", given{"port": "Leith"}).get("/suggest?q=Leith").get("/sailings/4203"))
	require.Contains(t, accountOf("").read(t, s, given{"port": "Oban"}), "Tern")
	require.Equal(t, replay.CodeNoMatch, accountOf("").run(t, s, given{"port": "Ryde"}, false).Code)
}

func TestFirstMeansTheTopHitOnlyWhereItIsAboutTheHit(t *testing.T) {
	t.Parallel()
	ports := []given{
		{"id": "4101", "name": "Dover"}, {"id": "4102", "name": "Dover West"}, {"id": "4203", "name": "Leith"},
		{"id": "4204", "name": "Leith Docks"}, {"id": "4305", "name": "Ryde Pier"}, {"id": "4306", "name": "Ryde"},
	}
	site := newPlannedSite(t, sessionRoutes{
		"GET /suggest": func(w http.ResponseWriter, r *http.Request, _ given) {
			var found []given
			for _, port := range ports {
				if strings.HasPrefix(port["name"], r.FormValue("q")) {
					found = append(found, port)
				}
			}
			writeJSON(w, found)
		},
		"GET /sailings/{id}": func(w http.ResponseWriter, r *http.Request, _ given) {
			writeJSON(w, given{"ferry": given{"4101": "Fulmar", "4203": "Gannet", "4305": "Petrel", "4306": "Skua"}[r.PathValue("id")]})
		},
	})
	dover := site.browse("Fulmar", given{"port": "Dover"}).get("/suggest?q=Dover").get("/sailings/4101")
	leith := site.browse("Gannet", given{"port": "Leith"}).get("/suggest?q=Leith").get("/sailings/4203")
	for intent, ferry := range map[string]string{
		"Show the first ferry from a port":          "Skua",
		"Find the first ferry from a port":          "Skua",
		"Die erste Fähre eines Hafens anzeigen":     "Skua",
		"Show the ferry of the first search result": "Petrel",
		"Search the ports and open the first":       "Petrel",
		"Den ersten Suchtreffer öffnen":             "Petrel",
	} {
		require.Contains(t, accountOf("").read(t, teach(t, intent, dover, leith), given{"port": "Ryde"}), ferry, intent)
	}
}

func TestAFieldOfARecordIsNoCodeOfAMenu(t *testing.T) {
	t.Parallel()
	site := newPlannedSite(t, sessionRoutes{
		"GET /v2/categories": func(w http.ResponseWriter, _ *http.Request, _ given) {
			writeJSON(w, json.RawMessage(`[{"id": "b_3e3117", "name": "Plans"}, {"id": "b_91c2aa", "name": "Hiring"}]`))
		},
		"GET /v2/categories/{id}": func(w http.ResponseWriter, _ *http.Request, _ given) {
			writeJSON(w, json.RawMessage(`{"data": {"name": "Plans", "columns": ["Open", "Done"],
				"cards": [{"id": "c_0d2a14", "title": "Fonts"}, {"id": "c_4bd954", "title": "Icons"}]}}`))
		},
		"GET /v2/cards/{id}": func(w http.ResponseWriter, _ *http.Request, _ given) { writeJSON(w, given{"owner": "Marisol"}) },
	})
	s := teach(t, "Show who has a card", site.browse("Marisol", given{"category": "Plans", "card": "Fonts"}).
		get("/v2/categories").get("/v2/categories/b_3e3117").get("/v2/cards/c_0d2a14"))
	require.Len(t, s.Steps, 3)
	require.Equal(t, "/v2/categories/${bind.category_id}", s.Steps[1].Path)
	require.Equal(t, "/v2/cards/${bind.card_id}", s.Steps[2].Path)
}
