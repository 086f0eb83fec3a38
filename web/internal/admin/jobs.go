package admin

import (
	"errors"
	"strconv"

	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/web/internal/page"
)

func jobs(v *page.Visit) (page.Answer, error) {
	before, badCursor := v.Before()
	queues, noQueues := v.Queues(v.Context())
	failed, noJobs := v.FailedJobs(v.Context(), before)
	return page.Show("Jobs", jobsPage(queues, failed), errors.Join(badCursor, noQueues, noJobs))
}

func retryJob(v *page.Visit) (page.Answer, error) {
	id, err := strconv.ParseInt(v.Path("id"), 10, 64)
	if err != nil {
		return page.Answer{}, fault.NotFound.Errorf("there is no job %.40q", v.Path("id"))
	}
	return page.Done(jobsPath, "The job will run again now.", v.RetryJob(v.Context(), id, by(v)))
}
