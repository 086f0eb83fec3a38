package verify

import (
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/PuerkitoBio/goquery"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill/template"
)

// A scriptCall is an address in a script, beside code that reads a search box.
type scriptCall struct {
	url *url.URL
	// code is the statement that has the address, with what leads up to it.
	code string
}

const (
	maxBoxes       = 5
	maxScriptFiles = 2
	maxAddresses   = 2000
	// codeBytes is how far from an address its value may be read.
	codeBytes = 200
)

var (
	quotedAddress = lazyregexp.New("[\"'`]((?:https?://[\\w.:-]+)?/[\\w./~-]*)[\"'`?$]")
	plainName     = lazyregexp.New(`^[\w-]{1,60}$`)
	namesMethod   = lazyregexp.New(`(?i)["'.](post|put|patch|delete)\b`)
)

// readBoxes finds the search boxes that have no form to say where they are sent, and reads the page's scripts for that.
func (p *page) readBoxes(html *goquery.Selection) {
	for _, box := range firstOf(html.Find("input:not([type=hidden])"), maxForms) {
		form := box.Closest("form")
		isBox := box.Closest(markedAsSearch).Length() > 0 || isLabelledAsSearch(box)
		if form.Length() > 0 {
			isBox = !form.Is("[action]") && isSearch(form)
		}
		if !isBox || box.Is(submitButtons) || len(p.boxes) >= maxBoxes {
			continue
		}
		for _, name := range []string{box.AttrOr("id", ""), box.AttrOr("name", "")} {
			if plainName().MatchString(name) {
				// As q.value, q.oninput, getElementById("q") or $("#q").
				byVariable, byLookup := `\b`+name+`\.(value|addEventListener|on[a-z]+)\b`, `(ById\(["']|\(["']#)`+name+`["']\)`
				p.boxes = append(p.boxes, regexp.MustCompile(byVariable+"|"+byLookup))
			}
		}
	}
	if len(p.boxes) == 0 {
		return
	}
	for _, script := range firstOf(html.Find("script"), maxFields) {
		if source, external := script.Attr("src"); !external {
			p.readScript(script.Text())
		} else if file := p.resolve(source); file != nil && len(p.scriptFiles) < maxScriptFiles {
			p.scriptFiles = append(p.scriptFiles, file.String())
		}
	}
}

// readScript runs nothing. It notes each address whose own statement, or the code just before it, reads a search box.
func (p *page) readScript(script string) {
	found, from := quotedAddress().FindAllStringSubmatchIndex(script, maxAddresses), 0
	for i, at := range found {
		end := min(len(script), at[1]+codeBytes)
		if i+1 < len(found) {
			end = min(end, found[i+1][0])
		}
		if stop := strings.IndexAny(script[at[1]:end], ";\n"); stop >= 0 {
			end = at[1] + stop
		}
		code := script[max(from, at[0]-codeBytes):end]
		// Code before the start of the enclosing function has nothing to do with this address.
		if start := strings.LastIndex(code[:len(code)-(end-at[0])], "function "); start >= 0 {
			code = code[start:]
		}
		from = end
		readsBox := strings.Contains(code, ".val") &&
			slices.ContainsFunc(p.boxes, func(box *regexp.Regexp) bool { return box.MatchString(code) })
		if address := p.resolve(script[at[2]:at[3]]); readsBox && address != nil {
			p.calls = append(p.calls, scriptCall{address, code})
		}
	}
}

// scriptSends reports whether the request is where a script sends a search box. If the box goes to
// two addresses, one of them may act on what was typed, and neither counts.
func (p *page) scriptSends(request outline) bool {
	if len(p.calls) != 1 {
		return false
	}
	call, method := p.calls[0], http.MethodGet
	if named := namesMethod().FindStringSubmatch(call.code); named != nil {
		method = strings.ToUpper(named[1])
	}
	// The box may also go at the end of the path.
	varying := len(template.Refs(request.Path))
	request.Path = template.Rewrite(request.Path, func(template.Ref) string { return "" })
	for _, param := range request.params {
		mentioned := regexp.MustCompile(`\b` + regexp.QuoteMeta(strings.ToValidUTF8(param.name, "")) + `\b`).MatchString(call.code)
		if param.varies {
			varying++
		} else {
			mentioned = mentioned && words.Holds(call.code, strings.Trim(param.value, `"`))
		}
		if !mentioned {
			return false
		}
	}
	return method == request.Method && isAt(call.url, request) && varying == 1
}
