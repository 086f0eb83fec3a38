package admin

import (
	"errors"
	"strconv"

	"github.com/wayfare-market/wayfare/marketplace/adminlog"
	"github.com/wayfare-market/wayfare/marketplace/paging"
	"github.com/wayfare-market/wayfare/web/internal/page"
)

func showLog(v *page.Visit) (page.Answer, error) {
	before, badCursor := v.Before()
	subject := v.Query("subject")
	entries, err := adminlog.List(v.Context(), v.DB, adminlog.Query{Subject: subject, Before: before, Limit: paging.Limit})
	found := paging.Of(entries, func(last adminlog.Entry) string { return strconv.FormatInt(last.ID, 10) })
	return page.Show("Log", logPage(subject, found), errors.Join(badCursor, err))
}

// logOf returns the latest actions on one subject.
func logOf(v *page.Visit, subject string) ([]adminlog.Entry, error) {
	return adminlog.List(v.Context(), v.DB, adminlog.Query{Subject: subject, Limit: paging.Limit})
}
