// Package catalogue has teaching scripts for the products of package apps, and stocks a market with their skills.
//
// A script is browser steps, not a recording. Its inputs and its right answers are drawn from an installation's seed
// data alone, never from the product or from Wayfare, so it can be taught on one installation and checked on any other.
// Wayfare is driven only through its two programs, as a user would drive it.
package catalogue

import (
	"bytes"
	"embed"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/wayfare-market/wayfare/dev/apps"
)

//go:embed scripts/*.yaml
var files embed.FS

// products are in the order of stocking. The quickest come first, so that a new market soon has something to sell.
var products = []apps.Product{
	apps.Datasette, apps.Trac, apps.DjangoAdmin, apps.Fossil, apps.Mercurial, apps.SQLiteWeb, apps.Gitea, apps.Radicale,
	apps.JupyterLab,
}

// A Suite is a product with its scripts. The reads come first, since a write changes what they would see.
type Suite struct {
	Product apps.Product `yaml:"-"`
	SignIn  SignIn       `yaml:"sign_in"`
	// Ground has the flags of `wayfare site ground offer` that say where the product takes its logins, or that it has none.
	Ground  []string
	Scripts []Script
}

// A SignIn is how a product's user signs in.
type SignIn struct {
	Start string
	Steps []string
}

// A Script is one thing that a user of a product does.
//
// Start, Steps and Answer are as `wayfare browse` takes them, with {NAME} for an input. Inputs, Shows, Stored and
// ReadBack are drawn for each case: see Script.Case for what $NAME stands for.
type Script struct {
	Name, Intent string
	SignsIn      bool `yaml:"signs_in"`
	Inputs       map[string]string
	// Start is the path of the first page. Without one, the steps go on where the sign-in ended.
	Start  string
	Steps  []string
	Answer string

	// Shows is what a read's answer has of each repair that is like the case's own in all of Same, and of no other.
	Shows string
	Same  []string

	// Stored makes the script a write. It is the query for apps.Installation.LookUp that finds the written values.
	Stored string
	// StoredTimes is how often that query shows each value of one record, if it is more than once.
	StoredTimes int `yaml:"stored_times"`
	// ReadBack is the path of a page that shows them, by which the market verifies the write. If no page does, it
	// names an earlier read that has no inputs.
	ReadBack string `yaml:"read_back"`
	// Undoes names the earlier write whose record this one removes.
	Undoes string
}

// Writes reports whether the script changes the installation.
func (s Script) Writes() bool { return s.Stored != "" }

// Steps returns all the steps of a script at an origin, from a new browser. The first is a goto.
func (s Suite) Steps(origin string, script Script) (steps []string) {
	if script.SignsIn {
		steps = append([]string{"goto " + origin + s.SignIn.Start}, s.SignIn.Steps...)
	}
	if script.Start != "" {
		steps = append(steps, "goto "+origin+script.Start)
	}
	return append(steps, script.Steps...)
}

// Load returns the suites that a list of PRODUCT[/SCRIPT],... names, or all of them for an empty list. A script that
// undoes another, or is read back by it, brings that one along.
func Load(only string) (chosen []Suite, _ error) {
	names := strings.FieldsFunc(only, func(r rune) bool { return r == ',' })
	known := map[string]bool{}
	for _, product := range products {
		suite, err := read(product)
		if err != nil {
			return nil, err
		}
		known[product.Name] = true
		wanted := map[string]bool{}
		for _, script := range suite.Scripts {
			name := product.Name + "/" + script.Name
			known[name] = true
			if len(names) == 0 || slices.Contains(names, product.Name) || slices.Contains(names, name) {
				wanted[script.Name], wanted[script.Undoes], wanted[script.ReadBack] = true, true, true
			}
		}
		if suite.Scripts = slices.DeleteFunc(suite.Scripts, func(s Script) bool { return !wanted[s.Name] }); len(suite.Scripts) > 0 {
			chosen = append(chosen, suite)
		}
	}
	for _, name := range names {
		if !known[name] {
			return nil, fmt.Errorf("%q is no product or PRODUCT/SCRIPT of dev/catalogue/scripts", name)
		}
	}
	return chosen, nil
}

func read(product apps.Product) (Suite, error) {
	suite := Suite{Product: product}
	text, err := files.ReadFile("scripts/" + product.Name + ".yaml")
	if err != nil {
		return suite, err
	}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	if err := decoder.Decode(&suite); err != nil {
		return suite, fmt.Errorf("read the scripts of %s: %w", product.Name, err)
	}
	return suite, nil
}
