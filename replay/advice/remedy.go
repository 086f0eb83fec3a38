package advice

import (
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/wayfare-market/wayfare/ledger/usdc"
)

// A Remedy is something that a caller can do, with the facts that are needed to do it.
type Remedy struct {
	Kind Kind
	// Skill and Bounty are ids.
	Skill, Bounty string
	// Origin is the one that a login or a price is for, and Secret is a name in its entry of the vault.
	Origin, Secret string
	Price          usdc.Amount
}

// ForShell returns the remedy with each fact quoted as one word of a shell, where it needs to be. The facts come
// from sellers and markets, and a person may paste the command that they end up in.
func (r Remedy) ForShell() Remedy {
	for _, fact := range []*string{&r.Skill, &r.Bounty, &r.Origin, &r.Secret} {
		*fact = shellescape.Quote(*fact)
	}
	return r
}

// Dollars returns the price as it is typed, such as 0.005.
func (r Remedy) Dollars() string { return strings.TrimPrefix(r.Price.String(), "$") }

// A Kind is the code of a remedy. Its value says in neutral words what to do.
type Kind string

// Remedies for a run. Each is worded as whole sentences.
const (
	Confirm         Kind = "Call again with a confirmation, or see the requests with a dry run."
	ConfirmLoginUse Kind = "See its requests with a dry run, then call again with a confirmation."
	StateRead       Kind = "If it only reads, say so once. Otherwise call again with a confirmation."
	SendPlanned     Kind = "Call again, not as a dry run, to send these requests."
	ReadMorePages   Kind = "There may be more: call again with more pages, or with narrower inputs."
	AllowFolder     Kind = "Use a file in a folder of the setting file_folders, or have the person add its folder."
	SayWhereToSave  Kind = "Call again with a folder, or the path of a new file, to save it in."
	RaiseSiteRate   Kind = "Wait, or raise the setting site_rate."
	SaveSiteLogin   Kind = "Save the site's login, or record the task again, signing in."
	SaveLogin       Kind = "Save the origin's login."
	SaveSecret      Kind = "Save it in the vault."
	ImportCookies   Kind = "Or import the browser's cookies."
	CheckLogin      Kind = "Check the saved login."
	CheckAccount    Kind = "Check that this account may do this, and the saved login."
)

// Remedies for a payment. Each is worded as whole sentences.
const (
	FundNewWallet   Kind = "Make a wallet, and send it some USDC."
	FundWallet      Kind = "Send USDC to the wallet's address."
	WaitOrRaiseCaps Kind = "Wait, or raise the wallet's caps."
	ChangeCaps      Kind = "The wallet's caps can be changed."
	PayOwedFees     Kind = "Pay it once the market answers."
	AllowPrice      Kind = "To pay it anyway, allow the origin this price."
	CheckWallet     Kind = "Check the wallet, then call again."
	CheckMarket     Kind = "Check the wallet and the market."
)

// Remedies for an intent. Each is worded as whole sentences.
const (
	ChooseSkill     Kind = "Call again with one candidate's id, which is remembered, or say that none fits."
	DropURLOrSkill  Kind = "Leave out the URL to use this skill, or the skill to find one for that URL."
	ConfirmPurchase Kind = "Call again with a confirmation to buy it."
	PayForPlan      Kind = "Call again, not as a dry run, to pay."
	TeachTask       Kind = "Give the site's URL, or do the task once in the browser, which learns it."
	PayFeesAnyway   Kind = "To pay the fees anyway, raise the rediscovery cost."
	BrowseOrPayFees Kind = "Use the browser, or raise the rediscovery cost."
	CheckBrowser    Kind = "Check the URL, and the browser."
	LeaveToPerson   Kind = "The site asks for a person. Close the page, and ask them to open it."
)

// Remedies for a bounty. Each is worded as a clause, to stand inside a sentence.
const (
	SetBountyFee    Kind = "the person has not set bounty.fee"
	ConfirmDelivery Kind = "accept the delivery with a confirmation"
	AcceptDelivery  Kind = "accept the delivery as fitting"
	RejectDelivery  Kind = "a rejection"
)

// Remedies that are attached to errors. Each is worded as a clause, to follow the error's message.
const (
	CreateWallet        Kind = "make one"
	SetRPC              Kind = "give one in the wallet's settings"
	AskForLogin         Kind = "ask the person to save one"
	WaitToAskForLogin   Kind = "wait ten minutes, or have the person save the login"
	OpenForPerson       Kind = "have them open the page"
	OverruleEvidence    Kind = "they can say so at a terminal"
	ForgetSkill         Kind = "forget the skill"
	ResetSavings        Kind = "reset the savings"
	GiveProbe           Kind = "publish it with a public example"
	ListOwnBounties     Kind = "your list of bounties shows whether it was posted"
	ShowBounty          Kind = "see the bounty's history"
	AllowOwnChrome      Kind = "only they can allow it"
	LeaveBountyToPerson Kind = "the person decides on it"
)
