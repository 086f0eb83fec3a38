package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/agent"
	"github.com/wayfare-market/wayfare/agent/browser"
	"github.com/wayfare-market/wayfare/agent/proofs"
	"github.com/wayfare-market/wayfare/agent/server"
	"github.com/wayfare-market/wayfare/internal/netguard"
)

// A group is one heading of the help, with its commands in the order shown.
type group struct {
	title    string
	commands []*cobra.Command
}

// commands builds the agent, and gives each set of commands only the parts that it calls.
// Nothing is read or written until a command runs.
func commands(term *terminal) ([]group, completer) {
	dir, noHome := agentHome()
	a := agent.New(dir)
	a.Markets.URL = marketURL()
	prepare := func() error {
		if noHome != nil {
			return noHome
		}
		return a.Prepare()
	}
	connect := connector{a.Purse}
	askOwner := func() { term.askOwner(a.Vault) }
	start := func(ctx context.Context) (*server.Service, func()) { return startService(ctx, a, term) }
	hostProblems := func(serverName, site string) ([]string, error) {
		service := newService(a)
		defer service.Close()
		return service.HostProblems(serverName, site)
	}

	var (
		setup      = setupCommands{term, a.Home, prepare}
		completion = completer{term, a.Library, prepare}
		running    = runCommands{term, a.Library, a.Sessions, a.Runner, a.Resolver, askOwner}
		batches    = batchCommands{term, a.Batches, askOwner}
		skills     = skillCommands{term, a.Library}
		saved      = savingsCommands{term, a.Savings}
		teaching   = teachCommands{term, a.Library, a.Teacher}
		exploring  = exploreCommands{term, a.Explorer, a.Publisher, connect}
		logins     = vaultCommands{term, a.Vault, a.Logins}
		serving    = serveCommands{term, a.Home, start}
		approving  = approveCommands{term, a.Approvals}
		chrome     = chromeCommands{term, browser.Consents{Home: a.Home}}
		wallet     = walletCommands{term, a.Purse, a.Fees, proofs.Checker{Home: a.Home}, connect}
		market     = marketCommands{term, connect}
		admin      = adminCommands{term, a.Purse, connect, &signerFlags{}}
		buying     = buyCommands{term, a.Buyer, connect, a.Runner}
		publishing = publishCommands{term, a.Runner, a.Publisher, connect}
		proxy      = proxyCommands{term, a.Home, a.Purse}
		staging    = stagingCommands{term, a.Staging, connect, askOwner}
		requester  = requesterCommands{term, a.Requester, connect}
		worker     = workerCommands{term, a.Worker, connect}
		validator  = validatorCommands{term, a.Validator, connect}
		checks     = doctor{term, a.Home, a.Library, a.Vault, a.Purse, netguard.FromEnvironment(), hostProblems}
	)
	groups := []group{
		{"Get started:", []*cobra.Command{
			setup.setupCommand(),
			checks.doctorCommand(),
			setup.settingsCommand(),
			completion.completionCommand(),
		}},
		{"Get answers:", []*cobra.Command{
			running.resolveCommand(),
			running.discoverCommand(),
			running.runCommand(),
			batches.batchCommand(),
			batches.chainCommand(),
			skills.skillsCommand(),
			skills.inspectCommand(),
			skills.effectCommand(),
			skills.exportCommand(),
			skills.forgetCommand(),
			saved.savingsCommand(),
		}},
		{"Teach a task:", []*cobra.Command{
			teaching.browseCommand(),
			teaching.learnCommand(),
			teaching.proveCommand(),
			exploring.exploreCommand(),
		}},
		{"Correct a skill:", []*cobra.Command{
			teaching.editCommand(),
			skills.importCommand(),
			skills.historyCommand(),
			skills.undoCommand(),
		}},
		{"Keep logins:", []*cobra.Command{
			logins.vaultCommand(),
			logins.sitesCommand(),
		}},
		{"Serve agents and programs:", []*cobra.Command{
			serving.mcpCommand(),
			serving.serveCommand(),
			approving.approveCommand(),
			chrome.chromeCommand(),
		}},
		{"Buy and sell:", []*cobra.Command{
			wallet.walletCommand(),
			market.priceCommand(),
			buying.installCommand(),
			buying.feedbackCommand(),
			publishing.publishCommand(),
			market.submissionsCommand(),
			market.versionsCommand(),
			market.purgeCommand(),
			market.earningsCommand(),
			market.siteCommand(proxy.siteProxyCommand(), staging.siteCheckCommand()),
			market.consoleCommand(),
			admin.adminCommand(),
		}},
		{"Delegate learning:", []*cobra.Command{
			bountyCommand(requester, market, worker),
			validator.validatorCommand(),
		}},
	}
	for _, g := range groups {
		for _, cmd := range g.commands {
			if !slices.Contains(withoutHome, cmd.Name()) {
				walk(cmd, func(cmd *cobra.Command) { runAfter(prepare, cmd) })
			}
		}
	}
	return groups, completion
}

// withoutHome are the commands that must not create the agent's home unless they need it.
var withoutHome = []string{"setup", "completion", "price"}

// runAfter makes a command call prepare first, unless it only groups other commands.
func runAfter(prepare func() error, cmd *cobra.Command) {
	run := cmd.RunE
	if run == nil {
		return
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := prepare(); err != nil {
			return err
		}
		return run(cmd, args)
	}
}

// agentHome is WAYFARE_HOME, or else a folder in the user's configuration folder.
func agentHome() (string, error) {
	if home := os.Getenv("WAYFARE_HOME"); home != "" {
		return home, nil
	}
	config, err := os.UserConfigDir()
	if err != nil {
		return "", fmt.Errorf("set WAYFARE_HOME: %w", err)
	}
	return filepath.Join(config, "wayfare"), nil
}

func newService(a *agent.Agent) *server.Service {
	return server.New(server.Parts{
		HomeDir: a.Home.Dir, Library: a.Library, Runner: a.Runner, Resolver: a.Resolver, Approvals: a.Approvals,
		Batches: a.Batches,
		Teacher: a.Teacher, Sessions: a.Sessions, Logins: a.Logins, Markets: a.Markets,
		Worker: a.Worker, Requester: a.Requester, Savings: a.Savings, Purse: a.Purse,
	})
}

// startService also starts the agent's background work. Calls are stopped as soon as ctx is done,
// so that no request holds up the exit.
func startService(ctx context.Context, a *agent.Agent, term *terminal) (_ *server.Service, stop func()) {
	service := newService(a)
	stopWork := a.WorkInBackground(ctx, func(err error) { term.progress("wayfare: %v", err) })
	unwatch := context.AfterFunc(ctx, service.Close)
	return service, func() {
		unwatch()
		service.Close()
		a.Sessions.CloseAll()
		stopWork()
	}
}
