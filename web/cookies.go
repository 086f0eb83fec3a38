package web

import (
	"net/http"
	"net/url"
	"time"
)

const (
	sessionCookie = "wayfare-session"
	noticeCookie  = "wayfare-notice"
	themeCookie   = "wayfare-theme"

	noticeLifetime = time.Minute
	themeLifetime  = 365 * 24 * time.Hour
)

// cookies are marked Secure, except on loopback over plain HTTP, where Safari would drop such cookies.
type cookies struct{ secure bool }

// name adds the __Host- prefix, with which a browser lets no other host of the same domain set the cookie.
func (c cookies) name(name string) string {
	if c.secure {
		return "__Host-" + name
	}
	return name
}

func (c cookies) get(r *http.Request, name string) string {
	cookie, err := r.Cookie(c.name(name))
	if err != nil {
		return ""
	}
	value, _ := url.QueryUnescape(cookie.Value)
	return value
}

// set removes the cookie if value is empty.
func (c cookies) set(w http.ResponseWriter, name, value string, lifetime time.Duration) {
	cookie := &http.Cookie{
		Name: c.name(name), Value: url.QueryEscape(value), Path: "/", MaxAge: int(lifetime.Seconds()),
		HttpOnly: true, Secure: c.secure, SameSite: http.SameSiteLaxMode,
	}
	if value == "" {
		cookie.MaxAge = -1
	}
	http.SetCookie(w, cookie)
}
