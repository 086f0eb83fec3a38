package server

import "github.com/wayfare-market/wayfare/replay/advice"

const (
	readOn    = "The result goes on: call read_result with the cursor, and with fields if you need only some."
	onThePage = "Do the task with browse_act on this session. When the page shows the answer, call browse_finish; " +
		"to give up, browse_close."
)

// wording puts the core's remedies in terms of tools and their arguments. What only a command can do is
// addressed to the person, since the caller may be a model.
var wording advice.Wording = toolWords

func toolWords(r advice.Remedy) string {
	switch r = r.ForShell(); r.Kind {
	case advice.Confirm:
		return "Call again with confirm, or see the requests with dry_run."
	case advice.ConfirmLoginUse:
		return "See its requests with dry_run, then call again with confirm."
	case advice.StateRead:
		return "If it only reads, say so once with set_effect. Otherwise call again with confirm."
	case advice.SendPlanned:
		return "Call again without dry_run to send these requests."
	case advice.ReadMorePages:
		return "There may be more: call again with a larger `pages`, or with narrower inputs."
	case advice.AllowFolder:
		return "Use a path in an allowed folder, or ask the person to allow one with `wayfare settings file_folders=FOLDER`."
	case advice.AllowOwnChrome:
		return "ask them to run `wayfare chrome " + r.Origin + "` in a terminal of their own, then try again"
	case advice.SayWhereToSave:
		return "Call again with save_to: the absolute path of a folder, or of a new file, that the person has allowed."
	case advice.RaiseSiteRate:
		return "Wait, or ask the person to raise site_rate with `wayfare settings`."
	case advice.SaveSiteLogin:
		return "Save the site's login with credential_request, or record the task again, signing in."
	case advice.SaveLogin:
		return "Ask for it with credential_request, or have the person run `wayfare vault set " + r.Origin + " --username NAME`."
	case advice.SaveSecret:
		return "Ask the person to save it with `wayfare vault set " + r.Origin + " --secret " + r.Secret + "`."
	case advice.ImportCookies:
		return "Or they can import it with `wayfare vault import --cookies " + r.Origin + " --from firefox`."
	case advice.CheckLogin:
		return "Check the login with credential_status. The person can replace it with `wayfare vault set`."
	case advice.CheckAccount:
		return "Check that this account may do this. The person can replace the login with `wayfare vault set`."
	case advice.FundNewWallet:
		return "Ask the person to make a wallet with `wayfare wallet create`, and to send it some USDC."
	case advice.FundWallet:
		return "Ask the person to send USDC to the address that `wayfare wallet` shows."
	case advice.WaitOrRaiseCaps:
		return "Wait, or ask the person to raise the caps with `wayfare wallet set`."
	case advice.ChangeCaps:
		return "The person can change the caps with `wayfare wallet set`."
	case advice.PayOwedFees:
		return "The person can pay it with `wayfare wallet pay-fees` once the market answers."
	case advice.AllowPrice:
		return "To pay it anyway, the person can run `wayfare wallet allow " + r.Origin + " " + r.Dollars() + "`."
	case advice.CheckWallet:
		return "Ask the person to check `wayfare wallet`, then call again."
	case advice.CheckMarket:
		return "The person can check the wallet and the market with `wayfare doctor`."
	case advice.ChooseSkill:
		return "Call run with one candidate's `arguments`, and your values for its inputs. If none fits, " +
			"call run with none_fits and the url."
	case advice.DropURLOrSkill:
		return "Leave out `url` to use this skill, or give an intent and no skill to find one for that URL."
	case advice.ConfirmPurchase:
		return "The person must approve the purchase."
	case advice.PayForPlan:
		return "Call again without dry_run to pay."
	case advice.TeachTask:
		return "Give the site's URL, or do the task once with browse_open, which learns it."
	case advice.PayFeesAnyway:
		return "To pay the fees anyway, the person can raise rediscovery_cost with `wayfare settings`."
	case advice.BrowseOrPayFees:
		return "Use browse_open, or ask the person to raise rediscovery_cost with `wayfare settings`."
	case advice.CheckBrowser:
		return "Check the URL. The person can check the browser with `wayfare doctor`."
	case advice.LeaveToPerson:
		return "The site asks for a person. Close the page with browse_close, and ask them to open it with `wayfare browse`."
	case advice.SetBountyFee:
		return "the person has not set bounty.fee, which only they can do, with `wayfare settings`"
	case advice.ConfirmDelivery:
		return "ask the person to run `wayfare bounty accept " + r.Bounty + " --confirm`"
	case advice.AcceptDelivery:
		return "call bounty_accept with fits, and"
	case advice.RejectDelivery:
		return "bounty_reject"
	case advice.CreateWallet:
		return "the person can make one with `wayfare wallet create`"
	case advice.SetRPC:
		return "the person can give one with `wayfare wallet set --rpc-url URL`, or run `wayfare wallet use-sandbox`"
	case advice.AskForLogin:
		return "ask the person for one with credential_request, and never ask them for the password itself"
	case advice.WaitToAskForLogin:
		return "wait ten minutes, or have the person run `wayfare vault set`"
	case advice.OpenForPerson:
		return "have them open the page with `wayfare browse`"
	case advice.OverruleEvidence:
		return "they can run `wayfare effect " + r.Skill + " read` in a terminal of their own"
	case advice.ForgetSkill:
		return "calling forget with the skill " + r.Skill + " removes it"
	case advice.ResetSavings:
		return "the person can start it again with `wayfare savings --reset`"
	case advice.GiveProbe:
		return "the person can give a public example to `wayfare publish --probe`"
	case advice.ListOwnBounties:
		return "the person can see with `wayfare bounty list --mine` whether it was posted"
	case advice.ShowBounty:
		return "the person can see it with `wayfare bounty show " + r.Bounty + "`"
	case advice.LeaveBountyToPerson:
		return "the person decides on it, with `wayfare bounty`"
	default:
		return string(r.Kind)
	}
}
