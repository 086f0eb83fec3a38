package server

// operations lists every MCP tool, each of which is also a REST route. To add one, write its handler as a method
// of the group that has the parts it needs, and define it here. Its schemas come from the handler's types.
func (s *Service) operations() []operation {
	return []operation{
		define(s.runs.run, operation{
			name: "run", route: "POST /v1/intent/resolve", effect: destroys, reachesOut: true,
			description: "Get something done on a website. Try this first, before any browser: " +
				"it calls the site directly with a skill " +
				"that is installed, or bought for about a cent. Give `intent` or `skill`, with every value in `inputs`. " +
				"It returns the result, candidates to choose from, or an open page if there is no skill yet. Follow `next`. " +
				"The person approves any write.",
		}),
		define(s.runs.runMany, operation{
			name: "run_many", route: "POST /v1/batches", effect: destroys, reachesOut: true,
			description: "Run an installed skill for each set of inputs in `each`, or several steps side by side. " +
				"A step with from: {its input: a field} runs for each row of the step before; " +
				"step1.FIELD and input.NAME work too. site, fields, where, sort and limit are as in run. " +
				"Up to 1000 calls; writes are approved as one list. " +
				"save_as names the steps, chain runs them, forget drops them; no arguments lists them.",
		}),
		define(s.skills.discover, operation{
			name: "discover", route: "POST /v1/intent/discover", effect: reads, reachesOut: true,
			description: "List skills for an intent or a site, and run none. Each has its inputs, warmth " +
				"(warm: has answered over HTTP; rendered: needs a browser; cold: untried) and the `arguments` for run. " +
				"If no installed skill fits, searching the market costs about $0.001.",
		}),
		define(s.runs.resume, operation{
			name: "resume", route: "POST /v1/calls/{call}/resume", effect: destroys, reachesOut: true,
			description: "Go on with a call that returned a `call` id: give a missing input or a choice, " +
				"continue once the person has approved, or wait for one that is still running.",
		}),
		define(s.runs.cancel, operation{
			name: "cancel", route: "POST /v1/calls/{call}/cancel", effect: changes,
			description: "Stop a running call, or drop a paused one. It says how the call ended: " +
				"a write that was sent is not undone.",
		}),
		define(s.results.read, operation{
			name: "read_result", route: "POST /v1/results/read", effect: reads,
			description: "Read the next part of a long result. A new fields, where, sort or limit, as in run, " +
				"starts it again. The site is not called.",
		}),
		define(s.skills.inspect, operation{
			name: "inspect", route: "GET /v1/skills/{skill}", effect: reads,
			description: "Describe an installed skill: its inputs, result schema, routes, " +
				"why it counts as a read or a write, and its health.",
		}),
		define(s.skills.stateEffect, operation{
			name: "set_effect", route: "POST /v1/skills/{skill}/effect", effect: changes,
			description: "Say that a skill writes, or that one you taught only reads, so that it needs no approval. " +
				"Only the person can overrule evidence of a write.",
		}),
		define(s.learning.edit, operation{
			name: "edit_skill", route: "POST /v1/skills/{skill}/edits", effect: changes, reachesOut: true,
			description: "Correct a skill, as a version that can be undone. Given only `skill`, it shows the inputs, " +
				"fields and `fixed` values.",
		}),
		define(s.skills.forget, operation{
			name: "forget", route: "DELETE /v1/skills/{skill}", effect: destroys,
			description: "Remove an installed skill and its recordings.",
		}),
		define(s.learning.learn, operation{
			name: "learn", route: "POST /v1/learn", effect: changes,
			description: "Learn skills from HAR files on this machine, at best two of one task with different inputs. " +
				"Nothing is sent or published.",
		}),
		define(s.pages.openPage, operation{
			name: "browse_open", route: "POST /v1/pages", effect: changes, reachesOut: true,
			description: "Open a page in a recording browser, when run has no skill for the task. Returns a session and " +
				"a snapshot with refs (e7). Do the task with browse_act, then call browse_finish.",
		}),
		define(s.pages.snapshot, operation{
			name: "browse_snapshot", route: "POST /v1/pages/{session}/snapshot", effect: reads, reachesOut: true,
			description: "Read the whole page again, or its errors, requests or a picture.",
		}),
		define(s.pages.act, operation{
			name: "browse_act", route: "POST /v1/pages/{session}/act", effect: destroys, reachesOut: true,
			description: "Do one thing on a page. Returns `changes` (+ new, ~ changed, - gone) or a new `snapshot`, and any " +
				"`dialog`, `tabs`, `downloads`, `errors`. Kinds: click, doubleclick, hover (ref); drag (ref, to: a ref); " +
				"fill (ref, value); type (the same, key by key, appends); select (ref, value or values); " +
				"form (fields: text, option, or true/false to tick); upload (ref of a file field or its button, values: " +
				"absolute paths); press (value: Enter, Control+a); goto, new_tab (value: URL); back; tab, close_tab " +
				"(value: its number); wait, wait_gone (value: text); accept (value for a prompt), dismiss: answer a dialog; " +
				"login: fills in the saved login, so never type a password. A click can change the site.",
		}),
		define(s.pages.finishPage, operation{
			name: "browse_finish", route: "POST /v1/pages/{session}/finish", effect: changes, reachesOut: true,
			description: "Call when the page shows the answer. It returns that text, closes the page and learns a skill " +
				"for run. Check the inputs, fields, fixed values and effect in `learned`: edit_skill corrects them.",
		}),
		define(s.pages.closePage, operation{
			name: "browse_close", route: "DELETE /v1/pages/{session}", effect: changes,
			description: "Close an open page, and learn nothing.",
		}),
		define(s.working.listBounties, operation{
			name: "bounty_list", route: "GET /v1/bounties", effect: reads, reachesOut: true,
			description: "List the open bounties: tasks that others pay to have learned. Fees are millionths of a dollar.",
		}),
		define(s.working.openBounty, operation{
			name: "bounty_open", route: "POST /v1/bounties/{bounty}/pages", effect: changes, reachesOut: true,
			description: "Take a bounty's lease, and open its page in a browser with no logins, for one of its examples.",
		}),
		define(s.working.deliverBounty, operation{
			name: "bounty_deliver", route: "POST /v1/bounties/{bounty}/delivery", effect: changes, reachesOut: true,
			description: "Deliver what browse_finish learned for a bounty. The fee follows if it does the task.",
		}),
		define(s.working.releaseBounty, operation{
			name: "bounty_release", route: "DELETE /v1/bounties/{bounty}/lease", effect: changes, reachesOut: true,
			description: "Give up a bounty's lease. The sooner, the less it counts against you.",
		}),
		define(s.requesting.acceptBounty, operation{
			name: "bounty_accept", route: "POST /v1/bounties/{bounty}/acceptance", effect: changes, reachesOut: true,
			description: "Run the delivery of a bounty that run posted. If it fits, its worker is paid and its skill installed.",
		}),
		define(s.requesting.rejectBounty, operation{
			name: "bounty_reject", route: "POST /v1/bounties/{bounty}/rejection", effect: changes, reachesOut: true,
			description: "Say that a delivery is not what was asked for. Validators then decide, for about a tenth of the fee.",
		}),
		define(s.credentials.credentialStatus, operation{
			name: "credential_status", route: "GET /v1/credentials", effect: reads,
			description: "Say whether an origin has a saved login, or list each site's login and session. " +
				"It never shows a username or a secret.",
		}),
		define(s.credentials.requestCredential, operation{
			name: "credential_request", route: "POST /v1/credentials/requests", effect: changes,
			description: "Ask the person for an origin's login, out of your sight. " +
				"credential_status says when it is saved.",
		}),
		define(s.usage.report, operation{
			name: "usage", route: "GET /v1/usage", effect: reads,
			description: "Show runs, fees, network charges, savings and the spending caps, which only the person can change. " +
				"Amounts are millionths of a dollar.",
		}),
	}
}
