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
				"list a client's invoices that aren't overdue", "list a client's non-overdue invoices", "list the clients of an overdue invoice",
				"list overdue invoices from a client", "list overdue invoices of all clients", "list overdue invoices of a client at Spokeworks",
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
			"Check a bike", "bike", []string{"look up a bike"}, []string{"check in a bike", "check a bike in", "check out a bike", "check-in bike"},
		},
		{
			"List the riders that a Pedalworks team has hired from other teams", "team", []string{"show riders that a Pedalworks team has hired from other teams"},
			[]string{"list the riders that other teams have hired from a Pedalworks team"},
		},
		{"List the riders that a team has hired from teams", "team", nil, []string{"list the riders that teams have hired from a team"}},
		{"List payments from a Pedalworks account to an account", "", nil, []string{"list payments from an account to a Pedalworks account"}},
		{
			"Show the routes that a rider has saved", "rider", []string{"list a rider's saved routes"},
			[]string{"list the routes that have saved a rider", "list a rider's routes"},
		},
		{"List a team's home matches with Pedalworks", "team", []string{"get the home matches of a team"}, []string{"list a team's homes"}},
		{"List the archived routes of a rider", "rider", nil, []string{"archive routes of a rider", "archive the routes of a rider"}},
		{"List orders placed before a date", "date", nil, []string{"list orders placed after a date", "list orders placed"}},
		{"List frames with a rack and no bell", "", nil, []string{"list frames with a bell and no rack", "list frames with a rack or no bell"}},
		{"List the owners of the clubs of a rider", "rider", nil, []string{"list the owners of the riders of a club"}},
		{"Find books on Python", "", []string{"list books on python"}, []string{"find books"}},
		{"Find C# jobs", "", []string{"list C# jobs"}, []string{"find C jobs", "find C++ jobs"}},
		{"List Pedalworks Premium offers", "", []string{"list premium offers"}, []string{"list Pedalworks offers"}},
		{"List the tours on Pedalworks", "", []string{"get tours from Pedalworks"}, []string{"list tours to Pedalworks"}},
		{"List the frames that Pedalworks has for sale", "", []string{"find frames for sale"}, []string{"find frames for rent", "list frames"}},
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

// Each row is a description, its inputs, other wordings of it, and near misses that a careless rule would let through.
func TestARuleOfPhrasingStopsWhereTheTaskChanges(t *testing.T) {
	t.Parallel()
	for _, c := range [][4]string{
		// Who does what to whom.
		{
			"List the repairs that block a given repair", "repair",
			"which repairs block a repair; what is blocking a repair; repairs blocking a repair; which repairs is a repair blocked by",
			"which repairs does a repair block; what is a repair blocking; list repairs blocked by a repair; what does a repair block; " +
				"which repairs are blocked by a repair; which repairs are not blocking a repair; who is blocking a repair; " +
				"list blocked repairs; block a repair; what blocked a repair; which repairs were blocking a repair",
		},
		{
			"List the members that a given member follows", "member",
			"who does a member follow; who is a member following; list the members followed by a member",
			"who follows a member; who is following a member; who is a member followed by; what does a member follow; " +
				"list members following a member; which members follow a member; list members not followed by a member; " +
				"list members unfollowed by a member; who was a member following",
		},
		{
			"List the riders that a team has hired", "team", "which riders has a team hired",
			"which riders have hired a team; which teams has a rider hired; which riders has a team not hired; which riders has a team fired",
		},
		{"List the parts of a kit", "kit", "which parts does a kit contain", "which parts contain a kit; which kits does a part contain"},
		{"List a member's tickets", "member", "what tickets does a member have", "what tickets does a member sell; list tickets about a member"},
		{"List the tours of a shop", "shop", "what tours does a shop offer", "what tours does a shop buy; what tours does a shop not offer"},
		{"List the clubs that buy stock", "", "which clubs buy stock", "list clubs that buy offers; which clubs sell stock"},
		// Nouns that are states.
		{
			"List the cancelled policies of a rider", "rider", "list a rider's policy cancellations; which policies of a rider were cancelled",
			"get a rider's cancellation policy; list a rider's cancellation policies; cancel a rider's policies; list a rider's policies",
		},
		{"ferry departures", "", "show the ferry departures; list the departures of ferries", "list ferry arrivals"},
		{"Get the delivery fee", "", "get the fee for delivery; get the shipping cost", "get the delivery of a fee; get the fee"},
		{"List staff departures", "", "", "list staff leave; list staff arrivals"},
		{
			"Show today's ferry departures from a harbour", "harbour",
			"which ferries leave a harbour today; list ferries departing from a harbour today; today's ferry departures at a harbour",
			"which ferries leave for a harbour today; list today's ferry departures to a harbour; which ferries arrive from a harbour today; " +
				"which ferries leave a harbour tomorrow; which ferries leave a harbour; list ferry departures from a harbour after today",
		},
		{
			"List the unpaid invoices of a client", "client", "which invoices of a client have not been paid yet; which of a client's invoices are still unpaid",
			"which invoices of a client have been paid; which invoices of a client were unpaid once; which clients have not paid an invoice",
		},
		// Times.
		{"List today's reviews of races", "", "list today's race reviews", "list reviews of today's races; list reviews of races from today"},
		{"List today's refunds of an order", "order", "", "list refunds of an order placed today; list refunds of an order before today"},
		{"List the current riders of a team", "team", "list the riders of a team now", "who were the riders of a team; list the past riders of a team"},
		// Questions.
		{
			"Get the price of a service at a workshop", "service", "how much does a service cost at a workshop",
			"how long does a service take at a workshop; how much is a service worth at a workshop",
		},
		{"Find flights between two cities", "from to", "", "how much is a flight between two cities; how many flights between two cities"},
		{"Get the opening hours of a workshop", "workshop", "when is a workshop open", "when is a workshop closed; is a workshop open; when did a workshop open"},
		{"Get the location of a bike", "bike", "where is a bike", "where is a bike sold; where is a bike from; where was a bike"},
		{"Get the status of a repair by its number", "repair", "track my repair", "track my repairs by date; cancel my repair; track a repair shop"},
		{"Track a repair by its ticket number", "ticket", "where is my repair", "track my repairs; track a repair by its name"},
		// Conversions.
		{
			"Convert a frame weight from kilograms to pounds at Pedalworks's rate", "weight",
			"convert kg into lbs; what is a weight in kilograms in pounds",
			"convert pounds to kilograms; what is a weight in pounds in kilograms; convert kilograms from pounds; " +
				"convert to kilograms from pounds; convert kilograms to pounds at Spokeworks's rate; convert kilograms to pounds at yesterday's rate",
		},
		{"Convert a weight of flour from grams to cups", "weight", "convert grams of flour to cups", "convert grams to cups; convert grams of sugar to cups"},
		{"Convert a flour weight from grams to cups", "weight", "", "convert grams to cups"},
		{"Convert a length from UK to US", "length", "", "convert a weight from UK to US"},
		{"Convert an amount from yen to won", "amount", "how many won is an amount of yen", "how many yen is an amount of won"},
		{"Convert a shoe size from UK to US", "size", "", "convert UK to US; convert a helmet size from UK to US; convert a US size to UK"},
		{"Translate a word from Dutch to Welsh", "word", "translate a Dutch word into Welsh", "translate a Welsh word into Dutch; convert Dutch to Welsh"},
		// Links and places.
		{"Search tours by category", "category", "find tours from a category", "find tours without a category; find tour categories"},
		{"Search tours by city", "city", "list a city's tours", "find tours from a city; find tours to a city; find tours near a city"},
		{
			"List the shops in a town that repair tandems", "town", "which shops in a town repair tandems; shops repairing tandems in a town",
			"which shops in a town do not repair tandems; which shops outside a town repair tandems; which tandems in a town repair shops",
		},
		{"List members in a club that coach a member", "", "", "list members that coach a member in a club"},
		{"List the frames in the Pedalworks collection", "", "list frames", "list frames in a collection; list frames in the winter collection"},
		{"List the frames in a Pedalworks collection", "", "", "list frames"},
		{"List the replies to a ticket", "ticket", "show a ticket's replies", "list the replies from a ticket; list the tickets of a reply"},
		{"List the replies to a member", "member", "", "show a member's replies; list the replies by a member"},
		{"List the departures from a stop", "stop", "list departures for a stop", "list departures to a stop; list arrivals for a stop"},
		{"List the departures from a city", "city", "", "list departures for a city"},
		{"Search songs by artist", "artist", "", "find songs featuring an artist; find songs that include an artist"},
		{"List the pages that a page links to on Pedalworks", "page", "what does a page link to", "what links to a page"},
		{"Search authors by name", "name", "", "search the catalogue by author name"},
	} {
		inputs := strings.Fields(c[1])
		for i, intents := range c[2:] {
			for _, intent := range strings.FieldsFunc(intents, func(r rune) bool { return r == ';' }) {
				v := verdict(request(intent, inputs...), read(c[0], inputs...))
				assert.Equal(t, i == 0, v.Level == Sure, "%q for %q: %s", intent, c[0], v.Doubt)
			}
		}
	}
}

func TestABoundIsNamedOnlyByItsOwnSide(t *testing.T) {
	t.Parallel()
	s := read("Find bikes in a town that cost less than an amount", "town", "amount")
	require.True(t, verdict(request("find bikes in a town under an amount", "city", "max_price"), s).Runs())
	for _, name := range []string{"min_price", "max_weight", "price"} {
		require.False(t, verdict(request(s.Description, "city", name), s).Takes, name)
	}
}

func TestAWriteIsNeverReworded(t *testing.T) {
	t.Parallel()
	write := read("Track a bike", "bike")
	write.Writes = true
	for _, intent := range []string{"get the status of a bike", "where is a bike"} {
		require.False(t, verdict(request(intent, "bike"), write).Runs(), intent)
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
	shapes := []string{"List the _ _ of a _", "Find _ from a _ to a _", "Show a _'s _ that have a _", "_ a _ by its _", "Get _ _ near a _"}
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
		{"Get the price of a share by its ticker", "ticker", "symbol share", "price share_name"},
		{"Convert a weight from kilograms to pounds", "weight", "kg", "pounds"},
		{"Get the postage to a country", "country", "destination destination_country", "origin origin_country destination_city"},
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
		"https://www.pedalworks.com/a": Sure, "https://en.pedalworks.com": Sure, "https://de.pedalworks.com": Unsure, "https://pedalworks.org": None,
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
