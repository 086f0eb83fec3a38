package api

import "github.com/wayfare-market/wayfare/skill"

// saysFormat is the query in which a caller names the newest format of skill that it reads. Without it, a market takes
// the caller to read only wayfare/v1. It is in the address, and not a header, because a wallet saves a payment's
// address and may send it again after a restart.
const saysFormat = "?format=" + skill.NewestFormat
