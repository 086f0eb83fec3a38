package main

import "github.com/spf13/cobra"

// A group is one heading of the help, with its commands in the order shown.
type group struct {
	title    string
	commands []*cobra.Command
}

func commandGroups(a *app) []group {
	return []group{
		{"Get started:", []*cobra.Command{
			setupCommand(a),
			doctorCommand(a),
			settingsCommand(a),
			completionCommand(a),
		}},
		{"Get answers:", []*cobra.Command{
			resolveCommand(a),
			discoverCommand(a),
			runCommand(a),
			skillsCommand(a),
			inspectCommand(a),
			effectCommand(a),
			exportCommand(a),
			forgetCommand(a),
			savingsCommand(a),
		}},
		{"Teach a task:", []*cobra.Command{
			browseCommand(a),
			learnCommand(a),
		}},
		{"Keep logins:", []*cobra.Command{
			vaultCommand(a),
			sitesCommand(a),
		}},
		{"Serve agents and programs:", []*cobra.Command{
			mcpCommand(a),
			serveCommand(a),
			approveCommand(a),
		}},
		{"Buy and sell:", []*cobra.Command{
			walletCommand(a),
			priceCommand(a),
			installCommand(a),
			feedbackCommand(a),
			publishCommand(a),
			submissionsCommand(a),
			versionsCommand(a),
			purgeCommand(a),
			earningsCommand(a),
			siteCommand(a),
			consoleCommand(a),
		}},
		{"Delegate learning:", []*cobra.Command{
			bountyCommand(a),
			validatorCommand(a),
		}},
	}
}
