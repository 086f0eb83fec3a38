package agent

import "context"

// browse opens the likely page for the intent. It sets no Status if it knows of none.
func (r *resolver) browse(context.Context) error { return nil }

// learnAgain does a broken read's task in the browser. It sets Healed and Skill if it installed a version that works.
func (r *resolver) learnAgain(context.Context, installed) error { return nil }
