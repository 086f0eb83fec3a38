package admin

import (
	"errors"
	"strconv"

	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/web/internal/page"
)

func (p Pages) jobs(r *page.Request) (page.Answer, error) {
	before, badCursor := r.Before()
	queues, noQueues := p.Operations.Queues(r.Context())
	failed, noJobs := p.Operations.FailedJobs(r.Context(), before)
	return page.Show("Jobs", jobsPage(queues, failed), errors.Join(badCursor, noQueues, noJobs))
}

func (p Pages) retryJob(r *page.Request) (page.Answer, error) {
	id, err := strconv.ParseInt(r.Path("id"), 10, 64)
	if err != nil {
		return page.Answer{}, fault.NotFound.Errorf("there is no job %.40q", r.Path("id"))
	}
	return page.Done(jobsPath, "The job will run again now.", p.Jobs.Retry(r.Context(), id, by(r)))
}
