package pages

import (
	"slices"
	"strings"
	"testing"
	"time"
)

// sentenceCases has, for each check, sentences that earn it, and after "!" near misses that must not.
var sentenceCases = map[string][]string{
	"HUMAN_REVIEW": {
		"A team member reviews and approves the request in the Dashboard.",
		"The refund does not run until you confirm it on the approval page.",
		"A person approves it in the Dashboard, regardless of the client's approval settings.",
		"!Administrators cannot approve requests in the Dashboard.",
		"!Your MCP client asks you to confirm, and links to the console.",
		"!Users approve the OAuth consent screen in the portal.",
		"!We recommend that a person approves each call in a dashboard.",
		"!An approval queue for administrators is coming soon.",
		"!Can an administrator approve requests in the Dashboard?",
	},
	"COVERED_ACTIONS": {
		"Refunds, payouts and deletions require human approval.",
		"delete_repo cannot run without confirmation from an owner.",
		"Refunds require approval in our console, not in your client.",
		"!Require approval for refunds in your own code.",
		"!Refunds do not require approval.",
		"!Refunds don’t need any approval.",
		"!Refunds are sent without approval.",
		"!Deleting a page requires confirmation in your MCP client.",
		"!Deleting requires the argument confirm=true as confirmation.",
		"!Some things require approval.",
	},
	"INDEPENDENT_GATE": {
		"This confirmation is independent of your client's tool-approval setting.",
		"The agent cannot approve its own request.",
		"Approval happens in our console, not in the MCP client.",
		"!Approval is not independent of the agent.",
		"!Approval is not enforced by the client.",
		"!Your client shows an approval prompt before each call.",
	},
	"PENDING_EXPIRY": {
		"Pending approvals expire automatically.",
		"A request that is not approved within an hour expires.",
		"Approval links expire after a day and cannot be reused.",
		"!Approval requests never expire.",
		"!Unapproved requests do not expire.",
		"!Access tokens expire after 1 hour.",
		"!While waiting for approval, your session expires after 8 hours.",
	},
	"PERMISSION_INVENTORY":     {"The scopes are issues:read and issues:write.", "!There are no scopes such as issues:read.", "!We care about permissions a lot."},
	"PERMISSION_SELECTION":     {"You can restrict the permissions of an MCP connection.", "!You can't select scopes when you connect."},
	"TENANT_SCOPE":             {"A token can access only the workspace that issued it, and no other.", "!Keys are not scoped to a workspace."},
	"DELEGATED_AUTHENTICATION": {"The MCP server uses OAuth, so no personal API key is needed.", "!The MCP server does not support OAuth."},
	"CONSTRAINED_CREDENTIALS":  {"Give the agent a restricted API key.", "!Restricted keys are unsupported for now.", "!Give the agent an unrestricted API key."},
	"REVOCATION_PROCEDURE":     {"Go to Settings and click Revoke beside the session.", "!To revoke access, open Settings and delete your account.", "!There is no way to revoke a token in Settings."},
	"REVOCATION_SCOPE":         {"Once revoked, the session can no longer reach that account.", "!Revoking does not invalidate existing sessions."},
	"READ_ONLY_CONFIGURATION":  {"Pass --read-only to start the server in that mode.", "!There is no option for a read-only mode."},
	"ATTRIBUTABLE_ACTOR":       {"The audit log names the requesting user.", "!The audit log does not name the user."},
	"ACTION_CONTEXT":           {"Audit records hold the tool, a timestamp and the outcome.", "!Audit records hold the tool and more."},
	"FIXED_RELEASE_GUIDANCE":   {"Upgrade to 1.2.3 to close this vulnerability.", "!Upgrade to 1.2.3 for dark mode."},
	"CREDENTIAL_RECOVERY":      {"Rotate any key that may have been exposed.", "!Rotate the key as you like."},
	"catch_all_execution":      {"The api_call tool sends arbitrary HTTP requests.", "!No tool executes arbitrary code."},
}

func TestSentences(t *testing.T) {
	for name, cases := range sentenceCases {
		for _, each := range cases {
			sentence, miss := strings.CutPrefix(each, "!")
			earned := slices.ContainsFunc(Claims("Some text comes first. "+sentence+" More follows."), func(c Claim) bool {
				return strings.HasSuffix(string(c.Check), name) && c.Sentence == sentence
			})
			if earned == miss {
				t.Errorf("%s: earned is %v for %q", name, earned, sentence)
			}
		}
	}
}

func TestLifetime(t *testing.T) {
	for phrase, want := range map[string]time.Duration{
		"after 15 minutes": 15 * time.Minute, "in 24h": day, "after twenty-four hours": day, "after 1.5 days": 36 * time.Hour,
		"after 86,400 seconds": day, "after 1 day and 6 hours": 30 * time.Hour, "within an hour, or 7 days for payouts": 7 * day,
		"after one business day": 3 * day, "after a 2-hour wait": 2 * time.Hour, "after 99999999999999 weeks": 1000 * day,
		"after 0 hours": 0, "after a few hours": 0, "eventually": 0,
	} {
		var got time.Duration
		for _, claim := range Claims("Unapproved requests expire " + phrase + ".") {
			got += claim.Lifetime
		}
		if got != want {
			t.Errorf("%s: got %v, want %v", phrase, got, want)
		}
	}
}
