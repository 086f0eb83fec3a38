package product_test

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/wayfare-market/wayfare/skill/extract"
)

// served makes a response. Each header is a line such as "Server: nginx".
func served(status int, address, body string, headers ...string) *extract.Doc {
	u, _ := url.Parse(address)
	header := http.Header{"Content-Type": {"text/html"}}
	for _, line := range headers {
		name, value, _ := strings.Cut(line, ": ")
		header.Add(name, value)
	}
	return extract.NewDoc(u, status, header, []byte(body))
}

// A site is one installation. In an application's markup, ~ is its prefix, and TITLE, VERSION, HASH and THEME are its own.
type site struct{ origin, prefix, title, version, hash, theme string }

var (
	harbour = site{"https://one.example", "", "Quayside Crew", "1.4.2", "3f9a1c77", "light"}
	valley  = site{"http://two.test:8080", "/team/tools", "Talgemeinde Oberau", "2.0.11", "b81e04d2", "midnight"}
)

// An application is a made-up product, in the manner of one family of real ones.
type application struct {
	name, head, front, deep, foot string
	headers                       []string
	showsVersion                  bool
}

func (a application) page(at site, path, content string) *extract.Doc {
	fill := strings.NewReplacer("~", at.prefix, "TITLE", at.title, "VERSION", at.version, "HASH", at.hash, "THEME", at.theme)
	var headers []string
	for _, line := range a.headers {
		headers = append(headers, fill.Replace(line))
	}
	body := "<!doctype html><html><head>" + a.head + "</head><body>" + content + a.foot + "</body></html>"
	return served(http.StatusOK, at.origin+at.prefix+path, fill.Replace(body), headers...)
}

func (a application) frontPage(at site) *extract.Doc { return a.page(at, "/", a.front) }
func (a application) deepPage(at site) *extract.Doc  { return a.page(at, "/items/7", a.deep) }

const loginForm = `<form id=login-form method=post><input name=user><input type=password name=password></form>`

var applications = map[string]application{
	"a generator, and a theme with its own files": {
		name: "QuillWiki", showsVersion: true,
		head:  `<title>TITLE</title><meta name=generator content="QuillWiki VERSION"><link rel=stylesheet href="~/skins/THEME/all.css"><script src="~/load.php?x=HASH"></script>`,
		front: `<div id=THEME-banner>Welcome</div>`, deep: `<h2 id=Mooring_fees>Mooring fees</h2>`,
	},
	"a credit and a cookie": {
		name: "Tickwell", showsVersion: true, headers: []string{"Set-Cookie: _tickwell_session=HASH; Path=~/"},
		head:  `<title>TITLE</title><link rel=stylesheet href="~/stylesheets/application-HASH.css"><script src="~/javascripts/jquery-3.6.1.js"></script>`,
		front: loginForm, deep: `<table><tr id=issue-7><td>Powered by Diesel</table>`,
		foot: `<div id=footer>Powered by <a href="https://tickwell.example">Tickwell</a> VERSION <a href="~/help">Help</a></div>`,
	},
	"an empty shell": {
		name: "Pingora", headers: []string{"Last-Modified: Mon, 02 Mar 2026 10:00:00 GMT"},
		head: `<title>Pingora</title><script type=module src="~/assets/index-HASH.js"></script>`, foot: `<div id=app></div>`,
	},
	"a shell with settings": {
		name: "Lumigraph", showsVersion: true,
		head: `<title>TITLE</title><base href="~/"><script>window.lumigraphBootData = {"title": "TITLE", "version": "VERSION"}</script>` +
			`<script src="public/build/runtime.HASH.js"></script><link rel=stylesheet href="public/build/lumigraph.THEME.HASH.css">`,
		foot: `<div id=reactRoot></div>`,
	},
	"headers, and a name in the title": {
		name: "Buildo", showsVersion: true, headers: []string{"X-Buildo: VERSION", "X-Buildo-Session: HASH", "Set-Cookie: JSESSIONID=HASH"},
		head:  `<title>TITLE [Buildo]</title><script src="~/static/HASH/scripts/behavior.js"></script>`,
		front: loginForm, deep: `<div id=side-panel></div><div id=build-history-page></div>`,
	},
	"plain forms, and a link to its makers": {
		name: "Tallyho",
		head: `<title>TITLE</title><link rel=stylesheet href="~/file/style.css"><script>function help() { open("help", "TallyhoHelp") }</script>`,
		foot: `<nav><form><input name=@find><input name=@sort><input name=@page></form><a href="https://tallyho.example">Tallyho docs</a>` +
			`<form method=post><input name=__user><input type=password name=__password><input name=__back></form></nav>`,
	},
	"a credit for making the page": {
		name: "Ambrel", showsVersion: true,
		head: `<title>TITLE</title><link rel=stylesheet href="~/skin.css"><script>window.ambrel = {}</script>`,
		foot: `<footer>This page was generated in about 0.01s by Ambrel VERSION</footer>`,
	},
	"no name at all": {
		headers: []string{"Set-Cookie: KBX_SID=HASH"},
		head:    `<title>TITLE</title><script src="~/assets/js/swimlanes.js?HASH"></script><link rel=stylesheet href="~/assets/css/kanban.css">`,
		front:   loginForm, deep: `<div id=board-container></div>`, foot: `<div id=kbx-modal></div>`,
	},
}

// frameworks has, for each, what every site that is built with it may show.
var frameworks = map[string]application{
	"Django": {
		headers: []string{"Set-Cookie: csrftoken=HASH", "Set-Cookie: sessionid=HASH", "X-Frame-Options: DENY"},
		head: `<title>Log in | Django site admin</title><link rel=stylesheet href="/static/admin/css/base.css"><link rel=stylesheet href="/static/admin/css/dark_mode.css">` +
			`<link rel=stylesheet href="/static/admin/css/nav_sidebar.css"><script src="/static/admin/js/theme.js"></script>`,
		front: `<div id=container><header id=header><div id=branding></div></header><main id=content-start><div id=content-main>` + loginForm,
	},
	"Next.js": {
		headers: []string{"X-Powered-By: Next.js", "X-Nextjs-Cache: HIT", "X-Vercel-Id: HASH"},
		head:    `<title>Create Next App</title><script src="/_next/static/chunks/webpack-HASH.js"></script><script src="/_next/static/chunks/main-app-HASH.js"></script>`,
		front:   `<div id=__next></div><next-route-announcer></next-route-announcer><script id=__NEXT_DATA__ type=application/json>{}</script><footer>Powered by Vercel</footer>`,
	},
	"SvelteKit": {
		headers: []string{"X-Sveltekit-Page: true"}, head: `<title>TITLE</title><link rel=stylesheet href="/_app/immutable/assets/0.HASH.css">`,
		front: `<div id=svelte-announcer></div><script>window.__sveltekit_dev = {}; import("/_app/immutable/entry/start.HASH.js")</script>`,
	},
	"Vite and Express": {
		headers: []string{"X-Powered-By: Express", "Set-Cookie: connect.sid=HASH", "Last-Modified: Mon, 02 Mar 2026 10:00:00 GMT"},
		head:    `<title>Admin Dashboard</title><script src="/assets/index-HASH.js"></script><link rel=stylesheet href="/assets/index-HASH.css">`,
		front:   `<div id=root></div><script>window.__APP_INITIAL_STATE__ = {}</script>`,
	},
	"Rails": {
		headers: []string{"X-Runtime: 0.01", "X-Request-Id: HASH", "X-Permitted-Cross-Domain-Policies: none", "Set-Cookie: _app_session=HASH"},
		head:    `<title>TITLE</title><meta name=csrf-param content=authenticity_token><meta name=action-cable-url content=/cable><script src="/assets/application-HASH.js"></script>`,
		front:   `<turbo-frame id=modal></turbo-frame><form id=new_user></form>`,
	},
	"Bootstrap and jQuery": {
		head: `<title>TITLE</title><link rel=stylesheet href="/css/bootstrap.min.css"><link rel=stylesheet href="/css/header.css"><link rel=stylesheet href="/css/footer.css">` +
			`<script src="/js/jquery.js"></script><script src="/js/contact-form.js"></script><script src="/js/unheardof.min.js"></script>`,
		front: `<a href=/about>About us</a><div id=navbarSupportedContent></div><div id=carouselExampleControls></div><button id=back-to-top></button><button id=mobile-menu-button></button>`,
	},
	"a maker of static sites, and a chat service": {
		head: `<title>TITLE</title><meta name=generator content="Hugo 0.120.4"><link rel=stylesheet href="/css/style.css">`,
		front: `<script>window.zibbleWidgetSettings = {}; window.$zibble = []; var s = document.createElement("script"); s.src = "https://cdn.zibble.example/w.js"</script>` +
			`<button id=back-to-top></button><footer>Powered by Acmehost</footer>`,
	},
	"one service's form": {
		head:  `<title>TITLE</title><link rel=stylesheet href=/style.css>`,
		front: `<div id=zibble-box></div><form id=zibble-form><input name=zib_a><input name=zib_b><input name=zib_c><input name=zib_d><input name=zib_e><input name=zib_f></form>`,
	},
	"one subject": {
		head:  `<title>Kayaks of TITLE</title><script src="/js/kayaks.js"></script><link rel=stylesheet href=/style.css>`,
		front: `<div id=kayaks>All our kayaks are here.</div><form id=THEME-kayaks></form>`,
	},
}
