package verify

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/sensitive"
	"github.com/wayfare-market/wayfare/skill/template"
)

var (
	// algoliaHost finds the application's id, from which Algolia's client makes a host that the page never spells out.
	algoliaHost = lazyregexp.New(`^([a-z0-9]{10})(?:-dsn|-[1-3])?\.(?:algolia\.net|algolianet\.com)$`)
	// accountWord is a constant that may name an account with a service that many sites share.
	accountWord  = lazyregexp.New(`[a-z0-9]{6,}`)
	accountNames = words.NewSet("key id app application account project tenant")
)

// longestPlainWord is above the words of a protocol, such as "urlencoded" and "hitsperpage".
const longestPlainWord = 15

// CheckHosted returns why a hosted step is not shown to call the site's own service, or "" if each one is. Anybody can
// rent such a service and read what it is sent, so the code of the site's top page must name its host and its keys.
// The top page is used because a skill could name a page that its author can write on.
func (session *Session) CheckHosted(ctx context.Context, s *skill.Skill) string {
	code := map[string]string{}
	for _, step := range s.Requests() {
		if !step.Hosted {
			continue
		}
		page := step.PageOrigin()
		// A subdomain may be one that the site lets its users fill.
		if _, host, _ := strings.Cut(page, "://"); strings.TrimPrefix(host, "www.") != s.Site {
			return fmt.Sprintf("%.100s is not the top page of %.100s, so its code shows nothing of the site's services", page, s.Site)
		}
		if !bindsOnlyFromTopPage(s, step) {
			return fmt.Sprintf("the skill sends %.100s a value that comes neither from that service nor from the site's top page",
				step.Origin)
		}
		if _, read := code[page]; !read {
			code[page] = codeOf(ctx, &guestPages{prober: session.prober}, page+"/")
		}
		if !namesService(code[page], s, step) {
			return fmt.Sprintf("the code that %.100s gives a guest does not name %.100s and the keys that the skill sends it",
				page, step.Origin)
		}
	}
	return ""
}

// bindsOnlyFromTopPage reports whether each binding of a hosted step comes from the site's top page or from the service
// itself. Any other page may be one on which the skill's author can put the key of their own account, now or later.
func bindsOnlyFromTopPage(s *skill.Skill, hosted skill.Step) bool {
	used := hosted.Uses(template.Bind)
	return !slices.ContainsFunc(s.Requests(), func(source skill.Step) bool {
		supplies := slices.ContainsFunc(source.Bind, func(b skill.Binding) bool { return slices.Contains(used, b.Name) })
		isTopPage := source.Method == http.MethodGet && source.Origin == hosted.PageOrigin() && source.Path == "/" &&
			len(source.Query) == 0
		isService := source.Hosted && source.Origin == hosted.Origin
		return supplies && !isTopPage && !isService
	})
}

// codeOf returns a page's scripts and its hints to connect, in lower case.
func codeOf(ctx context.Context, pages *guestPages, address string) string {
	doc := pages.fetch(ctx, address)
	if doc == nil || doc.Format() != skill.HTML {
		return ""
	}
	// A script of JSON is the page's data, in which a user may have posted a link.
	texts := doc.HTML().Find("script").Not(`[type$="json"]`).Text()
	for _, hint := range doc.HTML().Find("link[rel~=preconnect], link[rel~=dns-prefetch]").EachIter() {
		texts += " " + hint.AttrOr("href", "")
	}
	for _, source := range doc.ScriptAddresses() {
		if u, err := url.Parse(source); err == nil && sameSite(u, doc.URL) {
			if script := pages.fetch(ctx, source); script != nil {
				texts += " " + script.Text()
			}
		}
	}
	return strings.ToLower(texts)
}

func namesService(code string, s *skill.Skill, step skill.Step) bool {
	_, host, _ := strings.Cut(step.Origin, "://")
	if m := algoliaHost().FindStringSubmatch(host); m != nil {
		host = m[1]
	}
	needed := []string{host}
	for _, p := range step.Parameters() {
		if p.Place == skill.InHeader && (p.Name == "referer" || p.Name == "origin") {
			continue
		}
		// An input's default is sent like a constant.
		constant := strings.ToLower(template.Rewrite(p.Value, func(ref template.Ref) string {
			if in, _ := s.Input(ref.Name); ref.Scope == template.Input {
				return " " + in.Default + " "
			}
			return " "
		}))
		namesAccount := sensitive.IsSecretName(p.Name) || accountNames.In(p.Name)
		for _, word := range accountWord().FindAllString(constant, -1) {
			isScheme := word == "bearer"
			if strings.ContainsAny(word, "0123456789") || len(word) > longestPlainWord || namesAccount && !isScheme {
				needed = append(needed, word)
			}
		}
	}
	return !slices.ContainsFunc(needed, func(name string) bool { return !holdsName(code, name) })
}

// holdsName reports whether code has a host or a key whole, and not as a part of a longer one.
func holdsName(code, name string) bool {
	isPart := func(b byte) bool { return 'a' <= b && b <= 'z' || '0' <= b && b <= '9' }
	isHost := strings.Contains(name, ".")
	continues := func(b byte) bool { return isPart(b) || isHost && (b == '.' || b == '-') }
	for from := 0; ; {
		at := strings.Index(code[from:], name)
		if at < 0 {
			return false
		}
		start, end := from+at, from+at+len(name)
		if (start == 0 || !continues(code[start-1])) && (end == len(code) || !continues(code[end])) {
			return true
		}
		from = start + 1
	}
}
