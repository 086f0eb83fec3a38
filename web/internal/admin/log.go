package admin

import (
	"errors"
	"strconv"

	"github.com/wayfare-market/wayfare/marketplace/adminlog"
	"github.com/wayfare-market/wayfare/marketplace/paging"
	"github.com/wayfare-market/wayfare/web/internal/page"
)

func (p Pages) showLog(r *page.Request) (page.Answer, error) {
	before, badCursor := r.Before()
	subject := r.Query("subject")
	entries, err := p.Log.List(r.Context(), adminlog.Query{Subject: subject, Before: before, Limit: paging.Limit})
	found := paging.Of(entries, func(last adminlog.Entry) string { return strconv.FormatInt(last.ID, 10) })
	return page.Show("Log", logPage(subject, found), errors.Join(badCursor, err))
}

// logOf returns the latest actions on one subject.
func (p Pages) logOf(r *page.Request, subject string) ([]adminlog.Entry, error) {
	return p.Log.List(r.Context(), adminlog.Query{Subject: subject, Limit: paging.Limit})
}
