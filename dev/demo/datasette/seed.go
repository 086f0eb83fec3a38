package datasette

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// A Plant is one row of an invented nursery's stock.
type Plant struct {
	// Code is unique, and is part of no other value.
	Code  string `json:"code"`
	Name  string `json:"name"`
	Bed   string `json:"bed"`
	Pots  int    `json:"pots"`
	Cents int    `json:"cents"`
}

var (
	kinds = []string{
		"fern", "heather", "juniper", "thistle", "clover", "lupin", "sorrel", "yarrow",
		"foxglove", "bramble", "laurel", "myrtle", "poppy", "sedge", "teasel", "willow",
	}
	habits = []string{"dwarf", "silver", "creeping", "giant", "alpine", "marsh", "golden", "weeping", "spotted"}
	beds   = []string{"north terrace", "glasshouse", "pond side", "south wall", "cold frame"}
)

// Plants returns the whole table, which is the same on every call.
func Plants() []Plant {
	random := rand.New(rand.NewPCG(1, 2))
	var plants []Plant
	for _, kind := range kinds {
		for _, habit := range random.Perm(len(habits))[:3+random.IntN(4)] {
			plants = append(plants, Plant{
				Name: habits[habit] + " " + kind, Bed: beds[random.IntN(len(beds))],
				Pots: 1 + random.IntN(240), Cents: 250 + 25*random.IntN(90),
			})
		}
	}
	random.Shuffle(len(plants), func(i, j int) { plants[i], plants[j] = plants[j], plants[i] })
	for i := range plants {
		plants[i].Code = fmt.Sprintf("NP%d", 4000+37*i+random.IntN(37))
	}
	return plants
}

// Matching returns the rows that a search for one word must find.
func Matching(word string) []Plant {
	return slices.DeleteFunc(Plants(), func(p Plant) bool {
		return !slices.Contains(strings.Fields(p.Name+" "+p.Bed), strings.ToLower(word))
	})
}

// seedProgram runs in Datasette's own Python, and reads the rows as JSON.
const seedProgram = `
import json, sqlite3, sys
db = sqlite3.connect(sys.argv[1])
db.executescript("""
    CREATE TABLE plants (code TEXT PRIMARY KEY, name TEXT, bed TEXT, pots INTEGER, cents INTEGER);
    CREATE VIRTUAL TABLE plants_fts USING FTS5 (name, bed, content="plants");
""")
db.executemany("INSERT INTO plants VALUES (:code, :name, :bed, :pots, :cents)", json.load(sys.stdin))
db.execute("INSERT INTO plants_fts (plants_fts) VALUES ('rebuild')")
db.commit()
`
