package web

import (
	"bytes"
	"encoding/csv"
	"mime"
	"net/http"
	"regexp"
	"strconv"
	"strings"

	"github.com/a-h/templ"

	"github.com/wayfare-market/wayfare/marketplace/auth"
	"github.com/wayfare-market/wayfare/web/internal/page"
	"github.com/wayfare-market/wayfare/web/internal/ui"
)

func isHTMX(r *http.Request) bool { return r.Header.Get("HX-Request") != "" }

func (s *server) answer(w http.ResponseWriter, req *page.Request, a page.Answer) {
	if a.Session != nil {
		s.cookies.set(w, sessionCookie, *a.Session, auth.SessionLifetime)
	}
	if a.Theme != "" {
		s.cookies.set(w, themeCookie, a.Theme, themeLifetime)
	}
	switch {
	case a.Location != "":
		s.cookies.set(w, noticeCookie, a.Notice, noticeLifetime)
		redirect(w, req.HTTP, a.Location)
	case a.Filename != "":
		download(w, a.Filename, a.Rows)
	case isHTMX(req.HTTP):
		if a.ReplacesForm {
			w.Header().Set("HX-Retarget", "closest form")
			w.Header().Set("HX-Reswap", "outerHTML")
		}
		s.render(w, req, http.StatusOK, a.Body)
	default:
		s.show(w, req, http.StatusOK, a.Title, a.Body)
	}
}

func redirect(w http.ResponseWriter, r *http.Request, path string) {
	if isHTMX(r) {
		w.Header().Set("HX-Redirect", path)
		return
	}
	http.Redirect(w, r, path, http.StatusSeeOther)
}

func (s *server) show(w http.ResponseWriter, req *page.Request, status int, title string, body templ.Component) {
	r := req.HTTP
	frame := ui.Frame{Title: title, Menus: s.menus(req), Theme: s.cookies.get(r, themeCookie),
		Notice: s.cookies.get(r, noticeCookie), Here: "/"}
	if r.Method == http.MethodGet {
		frame.Here = r.URL.RequestURI()
	}
	if frame.Notice != "" {
		s.cookies.set(w, noticeCookie, "", 0)
	}
	if req.Person != nil {
		frame.Wallet = req.Person.Wallet.String()
	}
	s.render(w, req, status, ui.Page(frame, body))
}

// render buffers the whole page before it sends anything, so that a failure never leaves half a page.
func (s *server) render(w http.ResponseWriter, req *page.Request, status int, body templ.Component) {
	var drawn bytes.Buffer
	if err := body.Render(ui.WithRequest(req.Context(), req.HTTP.URL, formToken(req.Session)), &drawn); err != nil {
		if req.Context().Err() == nil {
			s.logger.ErrorContext(req.Context(), "a page could not be drawn", "route", req.HTTP.Pattern, "error", err)
		}
		http.Error(w, "The page could not be drawn.", http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = drawn.WriteTo(w)
}

// menus builds the navigation, which lists the admins' pages only for an admin. Of the links that the request's path
// starts with, the longest is marked as current.
func (s *server) menus(req *page.Request) (menus []ui.Menu) {
	var current *ui.Link
	isAdmin := req.Person != nil && req.Person.Admin
	for _, route := range s.routes {
		if route.Label == "" || route.Role == page.Admin && !isAdmin {
			continue
		}
		if len(menus) == 0 || menus[len(menus)-1].Title != route.Menu {
			menus = append(menus, ui.Menu{Title: route.Menu})
		}
		link := &ui.Link{Label: route.Label, Path: strings.TrimSuffix(strings.TrimPrefix(route.Pattern, "GET "), "{$}")}
		leadsHere := strings.HasPrefix(req.HTTP.URL.Path+"/", link.Path+"/")
		if leadsHere && (current == nil || len(link.Path) > len(current.Path)) {
			current = link
		}
		menus[len(menus)-1].Links = append(menus[len(menus)-1].Links, link)
	}
	if current != nil {
		current.Current = true
	}
	return menus
}

func download(w http.ResponseWriter, filename string, rows [][]string) {
	w.Header().Set("Content-Type", "text/csv; charset=utf-8")
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": filename}))
	for _, row := range rows {
		for i := range row {
			row[i] = inert(row[i])
		}
	}
	// Without a byte order mark, Excel reads UTF-8 as another encoding.
	_, _ = w.Write([]byte("\ufeff"))
	_ = csv.NewWriter(w).WriteAll(rows)
}

// inert keeps a spreadsheet from running a cell as a formula, by putting an apostrophe before "=" and the like. It also
// does so after a semicolon or a tab, where some spreadsheets split the cell. A number such as -2 is left alone.
func inert(cell string) string {
	if _, err := strconv.ParseFloat(cell, 64); err == nil {
		return cell
	}
	return formulaStart.ReplaceAllString(cell, "$1'$2")
}

var formulaStart = regexp.MustCompile(`(^|[;\t\r\n])([\s"]*[=+\-@＝＋－＠])`)
