package cookies

import "regexp"

// clearance names those of Cloudflare, DataDome, Akamai, AWS WAF, Imperva, HUMAN and Anubis.
var clearance = regexp.MustCompile(`^(cf_clearance|__cf_bm|datadome|_abck|ak_bmsc|bm_s[vz]|aws-waf-token|reese84|incap_ses_.*|_px[23]?|techaro\.lol-anubis-.*)$`)

// IsClearance reports whether a cookie of this name is a bot defence's pass, which is for the browser that earned it.
func IsClearance(name string) bool { return clearance.MatchString(name) }
