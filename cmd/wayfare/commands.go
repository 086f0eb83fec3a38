package main

import "github.com/spf13/cobra"

func commands(a *app) []*cobra.Command {
	return []*cobra.Command{
		learnCommand(a),
		exportCommand(a),
		browseCommand(a),
		skillsCommand(a),
		runCommand(a),
		resolveCommand(a),
		discoverCommand(a),
		inspectCommand(a),
		forgetCommand(a),
		priceCommand(a),
		savingsCommand(a),
		settingsCommand(a),
		publishCommand(a),
		submissionsCommand(a),
		versionsCommand(a),
		earningsCommand(a),
		feedbackCommand(a),
		siteCommand(a),
		walletCommand(a),
		vaultCommand(a),
		serveCommand(a),
	}
}
