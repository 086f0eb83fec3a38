package cookies

import (
	"github.com/wayfare-market/wayfare/internal/lazyregexp"
)

// clearance matches the cookies of Cloudflare, DataDome, Akamai, AWS WAF, Imperva, HUMAN and Anubis.
var clearance = lazyregexp.New(`^(cf_clearance|__cf_bm|datadome|_abck|ak_bmsc|bm_s[vz]|aws-waf-token|` +
	`reese84|incap_ses_.*|_px[23]?|techaro\.lol-anubis-.*)$`)

// IsClearance reports whether a cookie of this name shows that a browser passed a bot defence's challenge.
// Such a cookie is only for that browser.
func IsClearance(name string) bool { return clearance().MatchString(name) }

// clearanceItem matches the copies that DataDome, AWS WAF and HUMAN keep in local storage, and reCAPTCHA's score.
var clearanceItem = lazyregexp.New(`^(ddSession|aws_?waf_.*|_?px.?[_-].*|PX\w+_px.*|_grecaptcha)$`)

// IsClearanceItem is IsClearance for a key of local storage.
func IsClearanceItem(key string) bool { return IsClearance(key) || clearanceItem().MatchString(key) }
