package security

import (
	"cmp"
	"slices"
	"strings"

	"batchscope/kafka/config/settings"
)

// Proof is what a login shows to be let in.
type Proof int

// The proofs. The zero Proof is no login.
const (
	ByPassword Proof = iota + 1
	ByDelegationToken
	ByClientCredentials
	ByFixedToken
	ByAWS
)

// Outline is what can be said of a login in public.
type Outline struct {
	Proof Proof
	Scope string
	// HasMore reports options beyond the credentials and the scope, such as extensions or an AWS role.
	HasMore bool
}

var outlinedOptions = strings.Fields(`username password tokenauth clientId clientSecret scope
	oauth.client.id oauth.client.secret oauth.scope oauth.token.endpoint.uri oauth.access.token`)

// OutlineLogin reads no file, and does not need the credentials to be given.
func OutlineLogin(chosen settings.Settings) (outline Outline, err error) {
	if !chosen.UsesSASL() {
		return outline, nil
	}
	module, byIAM, err := loginModule(chosen)
	if err != nil {
		return outline, err
	}
	outline.HasMore = chosen.Chosen(settings.OAuthExtensions) || chosen.Chosen(settings.OAuthAuthority)
	for name := range module.options {
		outline.HasMore = outline.HasMore || !slices.Contains(outlinedOptions, name)
	}
	switch name := chosen.Value(settings.Mechanism); {
	case name == "aws_msk_iam", name == "oauthbearer" && byIAM:
		outline.Proof = ByAWS
	case name == "oauthbearer" && module.option("oauth.access.token") != "":
		outline.Proof = ByFixedToken
	case name == "oauthbearer":
		outline.Proof, outline.Scope = ByClientCredentials, cmp.Or(chosen.Value(settings.OAuthScope), module.option("scope", "oauth.scope"))
	case name != "plain" && module.option("tokenauth") == "true":
		outline.Proof = ByDelegationToken
	default:
		outline.Proof = ByPassword
	}
	return outline, nil
}
