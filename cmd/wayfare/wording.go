package main

import "github.com/wayfare-market/wayfare/replay/advice"

// wording puts the core's remedies in terms of commands and flags.
var wording advice.Wording = commandWords

// inWords is fmt.Sprintf for arguments that may be errors or advice, whose remedies it spells out.
func inWords(format string, args ...any) string { return wording.Text(advice.Textf(format, args...)) }

func commandWords(r advice.Remedy) string {
	switch r = r.ForShell(); r.Kind {
	case advice.Confirm:
		return "Call again with --confirm, or see the requests with --dry-run."
	case advice.ConfirmLoginUse:
		return "See its requests with --dry-run, then call again with --confirm."
	case advice.StateRead:
		return "If it only reads, say so once with `wayfare effect " + r.Skill + " read`. Otherwise call again with --confirm."
	case advice.SendPlanned:
		return "Call again without --dry-run to send these requests."
	case advice.ReadMorePages:
		return "There may be more: call again with a larger --pages, or with narrower inputs."
	case advice.AllowOwnChrome:
		return "allow it with `wayfare chrome " + r.Origin + "`"
	case advice.AllowFolder:
		return "Use a path in an allowed folder, or allow one with `wayfare settings file_folders=FOLDER`."
	case advice.SayWhereToSave:
		return "Call again with --save-to, and a folder or the path of a new file."
	case advice.RaiseSiteRate:
		return "Wait, or raise site_rate with `wayfare settings`."
	case advice.SaveSiteLogin:
		return "Save the site's login with `wayfare vault set`, or record the task again, signing in."
	case advice.SaveLogin:
		return "Save it with `wayfare vault set " + r.Origin + " --username NAME`."
	case advice.SaveSecret:
		return "Save it with `wayfare vault set " + r.Origin + " --secret " + r.Secret + "`."
	case advice.ImportCookies:
		return "Or import it with `wayfare vault import --cookies " + r.Origin + " --from firefox`."
	case advice.CheckLogin:
		return "Check the login saved with `wayfare vault set`."
	case advice.CheckAccount:
		return "Check that this account may do this, and the login saved with `wayfare vault set`."
	case advice.FundNewWallet:
		return "Make a wallet with `wayfare wallet create`, and send it some USDC."
	case advice.FundWallet:
		return "Send USDC to the address that `wayfare wallet` shows."
	case advice.WaitOrRaiseCaps:
		return "Wait, or raise the caps with `wayfare wallet set`."
	case advice.ChangeCaps:
		return "`wayfare wallet set --help` shows how to change the caps."
	case advice.PayOwedFees:
		return "Pay it with `wayfare wallet pay-fees` once the market answers."
	case advice.AllowPrice:
		return "To pay it anyway, run `wayfare wallet allow " + r.Origin + " " + r.Dollars() + "`."
	case advice.CheckWallet:
		return "Check `wayfare wallet`, then call again."
	case advice.CheckMarket:
		return "`wayfare doctor` checks the wallet and the market."
	case advice.ChooseSkill:
		return "Call again with one candidate's id as --skill, which is remembered, or with --none-fits."
	case advice.DropURLOrSkill:
		return "Leave out --url to use this skill, or give an intent and no skill to find one for that URL."
	case advice.ConfirmPurchase:
		return "Call again with --confirm to buy it."
	case advice.PayForPlan:
		return "Call again without --dry-run to pay."
	case advice.TeachTask:
		return "Give the site's URL, or do the task once with `wayfare browse`, which learns it."
	case advice.PayFeesAnyway:
		return "To pay the fees anyway, raise --rediscovery-cost."
	case advice.BrowseOrPayFees:
		return "Use the browser, or raise --rediscovery-cost."
	case advice.CheckBrowser:
		return "Check the URL, and the browser with `wayfare doctor`."
	case advice.LeaveToPerson:
		return "The site asks for a person. Close the page, and ask them to open it with `wayfare browse`."
	case advice.SetBountyFee:
		return "the person has not set bounty.fee with `wayfare settings`"
	case advice.ConfirmDelivery:
		return "run `wayfare bounty accept " + r.Bounty + " --confirm`"
	case advice.AcceptDelivery:
		return "run `wayfare bounty accept " + r.Bounty + " --fits`"
	case advice.RejectDelivery:
		return "`wayfare bounty reject " + r.Bounty + "`"
	case advice.CreateWallet:
		return "make one with `wayfare wallet create`"
	case advice.SetRPC:
		return "give one with `wayfare wallet set --rpc-url URL`, or run `wayfare wallet use-sandbox`"
	case advice.AskForLogin:
		return "ask the person to save one with `wayfare vault set " + r.Origin + " --username NAME`, " +
			"or to sign in with `wayfare browse " + r.Origin + "`, and never ask them for the password itself"
	case advice.WaitToAskForLogin:
		return "wait ten minutes, or have the person run `wayfare vault set`"
	case advice.OpenForPerson:
		return "have them open the page with `wayfare browse`"
	case advice.OverruleEvidence:
		return "that takes `wayfare effect " + r.Skill + " read`, at a terminal"
	case advice.ForgetSkill:
		return "`wayfare forget " + r.Skill + "` removes it"
	case advice.ResetSavings:
		return "`wayfare savings --reset` starts it again"
	case advice.GiveProbe:
		return "give a public example to `wayfare publish --probe`"
	case advice.ListOwnBounties:
		return "`wayfare bounty list --mine` shows whether it was posted"
	case advice.ShowBounty:
		return "see `wayfare bounty show " + r.Bounty + "`"
	case advice.LeaveBountyToPerson:
		return "the person decides on it, with `wayfare bounty`"
	default:
		return string(r.Kind)
	}
}
