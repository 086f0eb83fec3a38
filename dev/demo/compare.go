package main

import (
	"context"
	"fmt"
)

// compare claims nothing about speed, which depends on the machine: it prints what it saw.
func (d *demo) compare(context.Context) error {
	faster := d.browsed[0].Timing
	for _, browsed := range d.browsed {
		if browsed.Timing.TaskMS < faster.TaskMS {
			faster = browsed.Timing
		}
	}
	replayed, cost := d.repeated.Timing, d.bought.Cost
	d.table(
		"\twith a browser\twith the skill\t",
		fmt.Sprintf("time\t%.0f ms\t%.1f ms\t%.0f times as fast", faster.TaskMS, replayed.TotalMS,
			faster.TaskMS/replayed.TotalMS),
		fmt.Sprintf("browser's launch\t%.0f ms more\tnone\t", faster.LaunchMS),
		fmt.Sprintf("requests\t%d\t%d\t", d.browsed[0].Exchanges, replayed.Requests),
		fmt.Sprintf("cost, first call\t%s to rediscover\t%s in fees\t%.1f%% of it", cost.Rediscovery, cost.Total,
			percent(cost.Total, cost.Rediscovery)),
		fmt.Sprintf("cost, next call\t\t%s\t", d.repeated.Cost.Total),
	)
	d.say("The times are the faster browser search and the buyer's second call, each measured inside wayfare.")
	d.say("Both ran on loopback, which hides network time. The rediscovery cost is the market's estimate.")
	return d.claim(cost.Total < cost.Rediscovery, "Buying the route cost less than finding it again.")
}
