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

	"github.com/wayfare-market/wayfare/marketplace/access"
	"github.com/wayfare-market/wayfare/web/internal/page"
	"github.com/wayfare-market/wayfare/web/internal/ui"
)

func isHTMX(r *http.Request) bool { return r.Header.Get("HX-Request") != "" }

func (s *server) answer(w http.ResponseWriter, v *page.Visit, a page.Answer) {
	if a.Session != nil {
		s.cookies.set(w, sessionCookie, *a.Session, access.SessionLifetime)
	}
	if a.Theme != "" {
		s.cookies.set(w, themeCookie, a.Theme, themeLifetime)
	}
	switch {
	case a.Location != "":
		s.cookies.set(w, noticeCookie, a.Notice, noticeLifetime)
		redirect(w, v.Request, a.Location)
	case a.Filename != "":
		download(w, a.Filename, a.Rows)
	case isHTMX(v.Request):
		if a.ReplacesForm {
			w.Header().Set("HX-Retarget", "closest form")
			w.Header().Set("HX-Reswap", "outerHTML")
		}
		s.render(w, v, http.StatusOK, a.Body)
	default:
		s.show(w, v, http.StatusOK, a.Title, a.Body)
	}
}

func redirect(w http.ResponseWriter, r *http.Request, path string) {
	if isHTMX(r) {
		w.Header().Set("HX-Redirect", path)
		return
	}
	http.Redirect(w, r, path, http.StatusSeeOther)
}

func (s *server) show(w http.ResponseWriter, v *page.Visit, status int, title string, body templ.Component) {
	r := v.Request
	frame := ui.Frame{Title: title, Menus: s.menus(v), Theme: s.cookies.get(r, themeCookie), Notice: s.cookies.get(r, noticeCookie), Here: "/"}
	if r.Method == http.MethodGet {
		frame.Here = r.URL.RequestURI()
	}
	if frame.Notice != "" {
		s.cookies.set(w, noticeCookie, "", 0)
	}
	if v.Person != nil {
		frame.Wallet = v.Person.Wallet.String()
	}
	s.render(w, v, status, ui.Page(frame, body))
}

// render draws the whole first, so that a failure is never half a page.
func (s *server) render(w http.ResponseWriter, v *page.Visit, status int, body templ.Component) {
	var drawn bytes.Buffer
	if err := body.Render(ui.WithRequest(v.Context(), v.Request.URL, formToken(v.Session)), &drawn); err != nil {
		if v.Context().Err() == nil {
			s.market.Logger.ErrorContext(v.Context(), "a page could not be drawn", "route", v.Request.Pattern, "error", err)
		}
		http.Error(w, "The page could not be drawn.", http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = drawn.WriteTo(w)
}

// menus leaves out the admins' pages for others. The current link is the longest that the path starts with.
func (s *server) menus(v *page.Visit) (menus []ui.Menu) {
	var current *ui.Link
	for _, route := range s.routes {
		if route.Label == "" || route.Role == page.Admin && (v.Person == nil || !v.Person.Admin) {
			continue
		}
		if len(menus) == 0 || menus[len(menus)-1].Title != route.Menu {
			menus = append(menus, ui.Menu{Title: route.Menu})
		}
		link := &ui.Link{Label: route.Label, Path: strings.TrimSuffix(strings.TrimPrefix(route.Pattern, "GET "), "{$}")}
		if strings.HasPrefix(v.Request.URL.Path+"/", link.Path+"/") && (current == nil || len(link.Path) > len(current.Path)) {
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
	// Without the mark, Excel reads UTF-8 as another encoding.
	_, _ = w.Write([]byte("\ufeff"))
	_ = csv.NewWriter(w).WriteAll(rows)
}

// inert keeps a spreadsheet from running a cell, also one that splits it at a semicolon or a tab. A number stays a number.
func inert(cell string) string {
	if _, err := strconv.ParseFloat(cell, 64); err == nil {
		return cell
	}
	return formulaStart.ReplaceAllString(cell, "$1'$2")
}

var formulaStart = regexp.MustCompile(`(^|[;\t\r\n])([\s"]*[=+\-@＝＋－＠])`)
