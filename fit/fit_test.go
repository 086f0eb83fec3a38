package fit

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/skill"
)

// read is a skill on pedalworks.com with required inputs.
func read(description string, inputs ...string) Skill {
	s := Skill{Site: "pedalworks.com", Description: description}
	for _, name := range inputs {
		s.Inputs = append(s.Inputs, skill.Input{Name: name, Type: skill.TypeString, Required: true})
	}
	return s
}

// request takes inputs as NAME or NAME=VALUE.
func request(intent string, inputs ...string) Request {
	r := Request{Intent: intent, Inputs: map[string]string{}}
	for _, input := range inputs {
		name, value, _ := strings.Cut(input+"=zq", "=")
		r.Inputs[name] = strings.TrimSuffix(value, "=zq")
	}
	return r
}

func verdict(r Request, s Skill) Verdict { return Judge(r, []Skill{s})[0] }

func TestOtherWordingsOfATaskFitAndOtherTasksDoNot(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		description, inputs string
		same, different     []string
	}{
		{
			"List the overdue invoices of a client at Pedalworks", "client",
			[]string{
				"show a client's overdue invoices", "Please get all overdue invoices for a given client.", "overdue invoices of a client",
				"which invoices of a Pedalworks client are overdue?", "list overdue invoices", "get a list of the overdue client invoices",
				"what overdue invoices does a client have", "list a client's overdue invoices on www.pedalworks.com",
			},
			[]string{
				"list a client's invoices", "list a client's paid invoices", "list the invoices of an overdue client",
				"list a client's invoices that aren't overdue", "list a client's non-overdue invoices",
				"list the clients of an overdue invoice",
				"list overdue invoices from a client", "list overdue invoices of all clients",
				"list overdue invoices of a client at Spokeworks",
				"list a client's overdue invoices on pedalworks.org", "frobnicate a client's overdue invoices", "list my overdue invoices",
				"list a client's overdue invoices > 100", "how many overdue invoices does a client have", "", "list the",
			},
		},
		{
			"List the coaches that a rider trains", "rider",
			[]string{"which coaches does a rider train"},
			[]string{"list the coaches that train a rider", "list coaches that train riders", "list the riders that a coach trains"},
		},
		{
			"List the people that sponsor a rider", "rider",
			[]string{"who sponsors a rider"},
			[]string{"who does a rider sponsor", "sponsor a rider", "list the people sponsored by a rider"},
		},
		{
			"Convert a distance from miles to kilometres", "distance",
			[]string{"convert miles into kilometres", "convert to kilometres from miles"},
			[]string{"convert kilometres to miles", "convert miles to nautical kilometres", "convert miles"},
		},
		{
			"Find ferries from one harbour to another", "from to",
			[]string{"list ferries between two harbours", "find ferries"},
			[]string{"find ferries between two islands", "find night ferries"},
		},
		{
			"List the transfers from an account", "account",
			[]string{"show transfers from a specific account"},
			[]string{"list the transfers to an account", "list an account's transfers", "list transfers", "transfer from an account"},
		},
		{
			"Read the ratings of a mechanic", "mechanic",
			[]string{"get a mechanic's ratings", "show ratings for a mechanic"},
			[]string{"get the ratings by a mechanic", "get ratings by mechanic", "read the mechanics of a rating"},
		},
		{
			"Search the Pedalworks catalogue for bicycles by colour", "colour",
			[]string{"find bikes by color", "find bicycles in a colour", "look up a bike by its colour"},
			[]string{"find bicycles by size", "search the catalogue", "find bicycle colours", "find bikes without a colour"},
		},
		{
			"Check a bike", "bike", []string{"look up a bike"},
			[]string{"check in a bike", "check a bike in", "check out a bike", "check-in bike"},
		},
		{
			"List the riders that a Pedalworks team has hired from other teams", "team",
			[]string{"show riders that a Pedalworks team has hired from other teams"},
			[]string{"list the riders that other teams have hired from a Pedalworks team"},
		},
		{"List the riders that a team has hired from teams", "team", nil, []string{"list the riders that teams have hired from a team"}},
		{
			"List payments from a Pedalworks account to an account", "", nil,
			[]string{"list payments from an account to a Pedalworks account"},
		},
		{
			"Show the routes that a rider has saved", "rider", []string{"list a rider's saved routes"},
			[]string{"list the routes that have saved a rider", "list a rider's routes"},
		},
		{
			"List a team's home matches with Pedalworks", "team", []string{"get the home matches of a team"},
			[]string{"list a team's homes"},
		},
		{"List the archived routes of a rider", "rider", nil, []string{"archive routes of a rider", "archive the routes of a rider"}},
		{"List orders placed before a date", "date", nil, []string{"list orders placed after a date", "list orders placed"}},
		{
			"List frames with a rack and no bell", "", nil,
			[]string{"list frames with a bell and no rack", "list frames with a rack or no bell"},
		},
		{"List the owners of the clubs of a rider", "rider", nil, []string{"list the owners of the riders of a club"}},
		{"Find books on Python", "", []string{"list books on python"}, []string{"find books"}},
		{"Find C# jobs", "", []string{"list C# jobs"}, []string{"find C jobs", "find C++ jobs"}},
		{"List Pedalworks Premium offers", "", []string{"list premium offers"}, []string{"list Pedalworks offers"}},
		{"List the tours on Pedalworks", "", []string{"get tours from Pedalworks"}, []string{"list tours to Pedalworks"}},
		{
			"List the frames that Pedalworks has for sale", "", []string{"find frames for sale"},
			[]string{"find frames for rent", "list frames"},
		},
		{"Read rider reviews of a trail", "", []string{"get a trail's rider reviews"}, []string{"read trail reviews of a rider"}},
		{"Get the news", "", []string{"show news"}, []string{"what is new"}},
		{
			"Buscar bicicletas por marca en Pedalworks", "marca",
			[]string{"mostrar las bicicletas por marca"}, []string{"borrar bicicletas por marca", "buscar marcas por bicicleta"},
		},
		{
			"Zeige die Züge von Bonn nach Mainz", "",
			[]string{"finde Züge nach Mainz ab Bonn"}, []string{"zeige die Züge von Mainz nach Bonn", "zeige die Züge"},
		},
		{"自転車を検索する", "", []string{"自転車を検索する。"}, []string{"自転車を削除する"}},
	} {
		inputs := strings.Fields(c.inputs)
		for _, intent := range c.same {
			v := verdict(request(intent, inputs...), read(c.description, inputs...))
			assert.True(t, v.Runs(), "%q is %q, but %s", intent, c.description, v.Doubt)
		}
		for _, intent := range c.different {
			v := verdict(request(intent, inputs...), read(c.description, inputs...))
			assert.Less(t, v.Level, Sure, "%q is not %q", intent, c.description)
			require.NotEmpty(t, v.Doubt)
		}
	}
}

func TestAWordThatNoListHasIsNeverPassedOver(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	invent := func() string {
		word := "x"
		for range 3 {
			word += string("bdfgklmnprtv"[random.IntN(12)]) + string("aiou"[random.IntN(4)])
		}
		return word
	}
	shapes := []string{
		"List the _ _ of a _", "Find _ from a _ to a _", "Show a _'s _ that have a _", "_ a _ by its _", "Get _ _ near a _",
	}
	for range 2000 {
		words := strings.Fields(shapes[random.IntN(len(shapes))])
		for i := range words {
			words[i] = strings.Replace(words[i], "_", invent(), 1)
		}
		description, at, strange := strings.Join(words, " "), random.IntN(len(words)+1), invent()
		if random.IntN(2) == 0 {
			strange = "X" + strange
		}
		longer := strings.Join(words[:at], " ") + " " + strange + " " + strings.Join(words[at:], " ")
		require.True(t, verdict(request("please "+description), read(description)).Runs(), description)
		require.False(t, verdict(request(longer), read(description)).Runs(), "%q is not %q", longer, description)
		require.False(t, verdict(request(description), read(longer)).Runs(), "%q is not %q", description, longer)
	}
}

func TestAnInputIsRenamedOnlyIfItsNameSaysWhichItIs(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ description, own, meant, others string }{
		{"List the riders of a club", "club", "club_name clubName team query name squad", "rider colour club_owner home_club"},
		{"Search frames by name", "q", "name frame_name keyword frame", "colour id frame_id"},
		{"Search songs by title", "query", "title song_title", "singer"},
		{"Track a repair by its ticket number", "ticket", "ticket_no repair_id number", "ticket_name customer"},
		{"Convert an amount from yen to won", "amount", "yen sum", "won rate"},
		{"List the stages of a race", "slug", "race race_name", "stage year"},
	} {
		for name := range strings.FieldsSeq(c.meant) {
			require.Equal(t, map[string]string{c.own: "zq"}, verdict(request(c.description, name), read(c.description, c.own)).Inputs, name)
		}
		for name := range strings.FieldsSeq(c.others) {
			s := read(c.description, c.own)
			s.ResultFields = []string{"rows.colour"}
			require.False(t, verdict(request(c.description, name), s).Runs(), name)
		}
	}
	// A name that nothing explains is taken only where the intent has one blank for it.
	riders, onPage := read("List the riders of a club", "club"), request("list the riders of a club", "squad")
	onPage.URL = "https://pedalworks.com/clubs/7"
	for _, r := range []Request{request("list the riders", "squad"), request("list a club's riders with a squad", "squad"), onPage} {
		require.False(t, verdict(r, riders).Runs(), r)
	}
	ferries := read("Find ferries between two harbours", "from", "to")
	turned := verdict(request(ferries.Description, "destination=Oban", "origin_harbour=Mull"), ferries)
	require.Equal(t, map[string]string{"from": "Mull", "to": "Oban"}, turned.Inputs)
	for _, inputs := range [][]string{{"a", "b"}, {"harbour"}, {"from", "origin"}, {"origin", "start"}, {"from", "to", "date"}} {
		require.False(t, verdict(request(ferries.Description, inputs...), ferries).Takes, inputs)
	}
}

func TestAValueInTheIntentStandsOnlyForItsOwnInput(t *testing.T) {
	t.Parallel()
	ferries, care := read("Find ferries from one harbour to another", "from", "to"), read("Get the manual of a bike", "bike")
	require.True(t, verdict(request("find ferries from Mull to Oban", "from=Mull", "to=Oban"), ferries).Runs())
	require.False(t, verdict(request("find ferries from Oban to Mull", "from=Mull", "to=Oban"), ferries).Runs())
	require.True(t, verdict(request("get the manual of a Roadster", "bike=Roadster"), care).Runs())
	require.False(t, verdict(request("get the manual of a toaster", "query=toaster"), care).Runs())
}

func TestASiteWithNoNameInItsAddressIsNamedByMostOfItsVerifiedDescriptions(t *testing.T) {
	t.Parallel()
	skills := []Skill{read("List Velo Hub workshops"), read("List the trails on Velo Hub"), read("List Alpine tours")}
	for i := range skills {
		skills[i].Site = "10.0.0.1:8080"
	}
	runs := func(intent string, i int) bool { return Judge(request(intent), skills)[i].Runs() }
	require.True(t, runs("show workshops", 0))
	require.False(t, runs("show tours", 2))
	skills[1].Unverified = true
	require.False(t, runs("show workshops", 0))
}

func TestAURLKeepsToItsSiteAndHost(t *testing.T) {
	t.Parallel()
	s := read("List the trails")
	s.Origins = []string{"https://en.pedalworks.com"}
	for url, want := range map[string]Level{
		"https://www.pedalworks.com/a": Sure, "https://en.pedalworks.com": Sure, "https://de.pedalworks.com": Unsure,
		"https://pedalworks.org": None,
	} {
		require.Equal(t, want, verdict(Request{Intent: "show trails on this site", URL: url}, s).Level, url)
	}
	require.Equal(t, Unsure, verdict(request("show trails on this site"), s).Level)
}

func TestAWriteIsSureOnlyIfAllOfItWasAskedFor(t *testing.T) {
	t.Parallel()
	write := read("Delete a route of a rider", "rider")
	write.Writes = true
	require.True(t, verdict(request("delete a rider's route", "rider"), write).Runs())
	for _, r := range []Request{request("delete a route", "rider"), request("find delete route of a rider", "rider"), request(write.Description, "rider_name")} {
		require.False(t, verdict(r, write).Runs(), r)
	}
	require.Equal(t, None, verdict(request("delete a route of a rider"), read("List the routes of a rider")).Level)
}

func TestOneSureFitIsChosenAndRivalsAreLeftToTheCaller(t *testing.T) {
	t.Parallel()
	own, reworded, elsewhere, free := read("List trails"), read("Show the trails"), read("Show the trails"), read("List trails")
	elsewhere.Site, free.Unverified = "spokeworks.com", true
	choice := func(skills ...Skill) int {
		if i, ok := Choose(skills, Judge(request("list trails"), skills)); ok {
			return i
		}
		return -1
	}
	require.Equal(t, 1, choice(reworded, own))
	require.Equal(t, 2, choice(free, free, reworded))
	require.Equal(t, -1, choice(own, elsewhere))
	require.Equal(t, -1, choice(own, own))
}

func FuzzJudge(f *testing.F) {
	f.Add("who's a 's to another", "List that -- by it's", "_")
	f.Add("search the site for", "'s 's' //: n't", "from_id")
	f.Fuzz(func(t *testing.T, intent, description, input string) {
		v := verdict(request(intent, input), read(description, "a", input+"x"))
		require.Equal(t, v.Level == Sure, v.Doubt == "")
		verdict(request(intent, input), read(description, "q"))
	})
}
