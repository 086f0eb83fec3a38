package extract

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/codec"
)

// MaxScripts is the most script files that are searched for one value.
const MaxScripts = 40

// moduleImportPattern finds the address in an import, whether static or dynamic.
const moduleImportPattern = "\\b(?:import|from)\\s*\\(?\\s*[\"'`](\\.{0,2}/[^\"'`\\s]+\\.m?js)[\"'`]"

var (
	// flightImport is a row of React's flight format that loads a browser's component, and flightChunk is its file.
	flightImport = lazyregexp.New(`(?m)^\w+:I\[.*`)
	flightChunk  = lazyregexp.New(`"((?:/|static/)[^"\s]+\.js(?:\?[^"\s]*)?)"`)
	moduleImport = lazyregexp.New(moduleImportPattern)
	scriptPath   = lazyregexp.New(`\.m?js$`)
	// importOrString also matches a string in double quotes, as pages write their data, to pass over what is inside it.
	importOrString = lazyregexp.New(moduleImportPattern + `|"(?:[^"\\]|\\.)*"`)
)

// InScripts returns the distinct values that a pattern finds in the first of a page's script files that has any.
// It looks at the page's own origin only. The last file that the page names comes first, since a page's own code
// follows its framework's, and the files that those import come after. read gives "" for a file that is not there.
func InScripts(page *Doc, pattern *regexp.Regexp, read func(address string) (string, error)) ([]string, error) {
	var queue []*url.URL
	seen := map[string]bool{}
	add := func(base *url.URL, address string) {
		u, err := base.Parse(address)
		if err != nil || len(seen) == MaxScripts {
			return
		}
		isOwn := u.Scheme == page.URL.Scheme && u.Host == page.URL.Host && u.User == nil
		if isOwn && scriptPath().MatchString(u.Path) && !seen[u.String()] {
			queue, seen[u.String()] = append(queue, u), true
		}
	}
	for _, address := range slices.Backward(namedScripts(page)) {
		add(page.URL, address)
	}
	for len(queue) > 0 {
		script := queue[0]
		queue = queue[1:]
		text, err := read(script.String())
		if err != nil {
			return nil, err
		}
		if values := firstGroups(pattern, text, MaxScripts); len(values) > 0 {
			return slices.Compact(slices.Sorted(slices.Values(values))), nil
		}
		for _, address := range firstGroups(moduleImport(), text, MaxScripts) {
			add(script, address)
		}
	}
	return nil, nil
}

// namedScripts returns the files that a page loads. Addresses in its text are left out, as anybody may have written those.
func namedScripts(page *Doc) []string {
	const mostNamed = 1000
	addresses := page.ScriptAddresses()
	if page.MediaType() == codec.FlightType {
		imports := strings.Join(flightImport().FindAllString(page.Text(), mostNamed), "\n")
		for _, chunk := range firstGroups(flightChunk(), imports, mostNamed) {
			if !strings.HasPrefix(chunk, "/") {
				chunk = "/_next/" + chunk
			}
			addresses = append(addresses, chunk)
		}
		return addresses
	}
	if page.Format() != skill.HTML {
		return nil
	}
	for script := range elementsOf(page, "script", "<script") {
		if code := script.FirstChild; code != nil && !selectionOf(script).Is(`[type$="json"]`) {
			addresses = append(addresses, importsOutsideStrings(code.Data)...)
		}
	}
	return addresses
}

func importsOutsideStrings(code string) (addresses []string) {
	for len(addresses) < MaxScripts {
		match := importOrString().FindStringSubmatchIndex(code)
		if match == nil {
			break
		}
		if match[2] >= 0 {
			addresses = append(addresses, code[match[2]:match[3]])
		}
		code = code[match[1]:]
	}
	return addresses
}

func firstGroups(pattern *regexp.Regexp, text string, most int) (groups []string) {
	for _, match := range pattern.FindAllStringSubmatch(text, most) {
		groups = append(groups, match[1])
	}
	return groups
}
