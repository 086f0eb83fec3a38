package main

import "github.com/spf13/cobra"

func commands(a *app) []*cobra.Command {
	return []*cobra.Command{
		learnCommand(a),
		exportCommand(a),
		runCommand(a),
		vaultCommand(a),
	}
}
