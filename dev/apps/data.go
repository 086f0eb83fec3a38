package apps

import (
	"fmt"
	"math/rand/v2"
	"slices"
)

// Variety is how many stations, instruments and faults each Data has.
const Variety = 4

// Data is the repair log of an invented weather service, with the account of the person who keeps it. Each product
// shows it in its own way.
type Data struct {
	Account
	// Colleague is a second account with the same rights.
	Colleague                     Account
	Stations, Instruments, Faults []string
	// Crews has the crew that looks after each station, in the order of Stations.
	Crews []string
	// Repairs has one repair for each station, instrument and fault, in no order.
	Repairs []Repair
}

// An Account is a login. A product that has a password alone accepts only the first account's.
type Account struct {
	Username string `json:"username"`
	Password string `json:"password"`
}

// Accounts returns both accounts.
func (d Data) Accounts() []Account { return []Account{d.Account, d.Colleague} }

// Email is the account's address.
func (a Account) Email() string { return a.Username + "@weather.test" }

// A Repair is one job. Its Code and Serial are unique and are part of no other value, so finding one in an answer
// shows which repair the answer is about.
type Repair struct {
	Station    string `json:"station"`
	Crew       string `json:"crew"`
	Instrument string `json:"instrument"`
	Fault      string `json:"fault"`
	Code       string `json:"code"`
	Serial     string `json:"serial"`
	Hours      int    `json:"hours"`
	// Title is what a list shows, and has the code. Report is what the repair's own page adds, and has the serial.
	Title  string `json:"title"`
	Report string `json:"report"`
}

var (
	usernames   = []string{"ottilie", "bramwell", "isaura", "fenwick", "leocadia"}
	colleagues  = []string{"perpetua", "lysander", "marisol", "thaddeus", "quenby"}
	crews       = []string{"petrel", "gannet", "curlew", "fulmar", "dunlin", "skimmer", "avocet", "whimbrel"}
	stations    = []string{"skarvik", "dunmoor", "pellworth", "ravnholt", "tolsey", "windlecombe", "ashgarth", "corvane"}
	instruments = []string{"barometer", "anemometer", "hygrometer", "ceilometer", "thermograph", "radiosonde", "windvane"}
	faults      = []string{"corroded", "drifting", "frozen", "cracked", "flooded", "jammed", "unpowered"}
)

// NewData returns the same data for the same seed. Consecutive seeds have different accounts and repairs.
func NewData(seed uint64) Data {
	random := rand.New(rand.NewPCG(seed, 0))
	some := func(words []string) (chosen []string) {
		for _, i := range random.Perm(len(words))[:Variety] {
			chosen = append(chosen, words[i])
		}
		return chosen
	}
	account := func(names []string) Account {
		return Account{Username: names[seed%uint64(len(names))], Password: fmt.Sprintf("squall-%08x", random.Uint32())}
	}
	d := Data{Account: account(usernames), Stations: some(stations), Instruments: some(instruments), Faults: some(faults)}
	// Each number is above the last, which makes it unique, and all have six digits.
	number := 100_000
	next := func(prefix string) string {
		number += 1 + random.IntN(6000)
		return fmt.Sprint(prefix, number)
	}
	for _, station := range d.Stations {
		for _, instrument := range d.Instruments {
			for _, fault := range d.Faults {
				r := Repair{
					Station: station, Instrument: instrument, Fault: fault,
					Code: next("JB"), Serial: next("SN"), Hours: 2 + random.IntN(70),
				}
				r.Title = fmt.Sprintf("%s %s, job %s", instrument, fault, r.Code)
				r.Report = fmt.Sprintf("Replaced unit %s after %d hours of work.", r.Serial, r.Hours)
				d.Repairs = append(d.Repairs, r)
			}
		}
	}
	random.Shuffle(len(d.Repairs), func(i, j int) { d.Repairs[i], d.Repairs[j] = d.Repairs[j], d.Repairs[i] })
	d.Colleague, d.Crews = account(colleagues), some(crews)
	for i, r := range d.Repairs {
		d.Repairs[i].Crew = d.Crews[slices.Index(d.Stations, r.Station)]
	}
	return d
}

// Like returns the repairs that have the pattern's station, instrument and fault. An empty one matches any.
func (d Data) Like(pattern Repair) []Repair {
	differs := func(wanted, value string) bool { return wanted != "" && wanted != value }
	return slices.DeleteFunc(slices.Clone(d.Repairs), func(r Repair) bool {
		return differs(pattern.Station, r.Station) || differs(pattern.Instrument, r.Instrument) || differs(pattern.Fault, r.Fault)
	})
}
