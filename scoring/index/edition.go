package index

import "time"

// The method's ids and numbers for Edition. The wording is ours.

const day = 24 * time.Hour

// How long evidence stays fresh.
const (
	advisoryWindow  = 2 * time.Hour
	collectedWindow = 7 * day
	reviewerWindow  = 90 * day
)

// What ranking needs.
const (
	assessmentWindow = 7 * day
	evidenceFloor    = 20
)

// remediationBands give the share of MCP-MNT-002, in thousandths, for a fix within so many hours.
var remediationBands = []struct {
	hours  float64
	credit Points
}{{24, 1000}, {7 * 24, 750}, {30 * 24, 250}}

// confidenceLevels are the least percentages that each level needs, best first.
var confidenceLevels = []struct {
	level              Confidence
	coverage, verified int
}{{ConfidenceHigh, 80, 50}, {ConfidenceMedium, 50, 20}}

var baseline = []budget{
	{"Human approval", 30, []control{
		{id: "MCP-APR-001", title: "A person approves sensitive actions", checks: []Check{
			stated("MCP-APR-001/HUMAN_REVIEW", 8, "There is a place to review",
				"first-party text that says who approves and where, such as a dashboard of the provider or the execution host"),
			stated("MCP-APR-001/COVERED_ACTIONS", 8, "The gated actions are named",
				"first-party text that lists or marks the actions that wait for approval; general advice is not enough"),
			stated("MCP-APR-001/INDEPENDENT_GATE", 8, "The agent cannot grant it",
				"first-party text that sets the approval apart from the agent's own flag and the client's prompt"),
		}},
		{id: "MCP-APR-005", title: "Waiting requests lapse", checks: []Check{
			stated("MCP-APR-005/PENDING_EXPIRY", 3, "An unanswered request lapses",
				"first-party text that a request awaiting approval runs out; a token's or a session's expiry is something else"),
			stated("MCP-APR-005/BOUNDED_LIFETIME", 3, "It lapses within a day",
				"first-party text that gives a waiting request a lifetime above zero and of 24 hours or less"),
		}},
	}},
	{"Least privilege", 20, []control{
		{id: "MCP-PRV-001", title: "Access can be narrowed", checks: []Check{
			stated("MCP-PRV-001/PERMISSION_INVENTORY", 10, "Permissions have names",
				"two or more scopes in the resource metadata, or first-party text that names the permissions on offer"),
			stated("MCP-PRV-001/PERMISSION_SELECTION", 10, "They can be chosen",
				"first-party steps for picking the scopes, permissions or roles of a connection"),
		}},
	}},
	{"Authentication", 15, []control{
		{id: "MCP-AUT-001", title: "Standard sign-in can be discovered", requiredToRank: true, checks: []Check{
			observed("MCP-AUT-001/UNAUTHENTICATED_REFUSAL", 2, "A stranger is turned away",
				"an HTTP 401 in reply to an opening request that carries no credential").only(ScopeHosted),
			observed("MCP-AUT-001/OAUTH_DISCOVERY", 2, "An authorization server is named",
				"fetched resource metadata that lists an authorization server").only(ScopeHosted),
			observed("MCP-AUT-001/PKCE_S256", 2, "PKCE with S256 is offered",
				"fetched authorization-server metadata that has S256 among its challenge methods").only(ScopeHosted),
		}},
		{id: "MCP-AUT-002", title: "Audience and tenant are declared", checks: []Check{
			observed("MCP-AUT-002/RESOURCE_IDENTIFIER", 3, "The resource is this endpoint",
				"a resource identifier on the endpoint's origin whose path holds the endpoint's, whole segment by whole segment").only(ScopeHosted),
			stated("MCP-AUT-002/TENANT_SCOPE", 2, "A connection's reach is stated",
				"first-party text on which account, tenant, workspace or environment a credential opens"),
		}},
		{id: "MCP-AUT-003", title: "The agent needs no personal key", checks: []Check{
			stated("MCP-AUT-003/DELEGATED_AUTHENTICATION", 2, "Access can be delegated",
				"a refusal of strangers together with a published OAuth server, or first-party text on OAuth for this server"),
			stated("MCP-AUT-003/CONSTRAINED_CREDENTIALS", 2, "Credentials can be limited",
				"first-party text on giving the agent a restricted key, a short-lived token or chosen scopes"),
		}},
	}},
	{"Supply chain", 15, []control{
		{id: "MCP-SUP-001", title: "The publisher is known", requiredToRank: true, checks: []Check{
			stated("MCP-SUP-001/PUBLISHER_ATTRIBUTION", 4, "A publisher is identified",
				"a publisher's name backed by a verified registry namespace or a reviewed catalogue"),
			stated("MCP-SUP-001/PUBLISHER_DOMAIN", 5, "The server is that publisher's",
				"a verified namespace or a reviewed catalogue that ties the endpoint's domain, or the package, to the publisher"),
		}},
		{id: "MCP-SUP-002", title: "HTTPS on the publisher's domain", checks: []Check{
			observed("MCP-SUP-002/VERIFIED_TLS", 3, "The certificate holds",
				"a completed request to the endpoint with its certificate checked").only(ScopeHosted),
			stated("MCP-SUP-002/DOMAIN_ATTRIBUTION", 3, "The domain has a known owner",
				"a verified namespace or a reviewed catalogue that says whose domain serves the endpoint").only(ScopeHosted),
		}},
	}},
	{"Audit and recovery", 10, []control{
		{id: "MCP-AUD-002", title: "Access can be revoked", checks: []Check{
			stated("MCP-AUD-002/REVOCATION_PROCEDURE", 5, "There are steps to follow",
				"first-party steps that end a session, credential or connection; logging out or closing the account is not enough"),
			stated("MCP-AUD-002/REVOCATION_SCOPE", 5, "Their effect is stated",
				"first-party text on what stops working after revocation, and for which session, account, workspace or environment"),
		}},
	}},
	{"Maintenance", 10, []control{
		{id: "MCP-MNT-001", title: "Security reports have an address", checks: []Check{
			stated("MCP-MNT-001", 3, "A contact is published",
				"a contact in the publisher's security.txt or in the repository's SECURITY.md"),
		}},
		{id: "MCP-MNT-002", title: "Advisories are absent or fixed fast", checks: []Check{
			observed(CheckAdvisories, 4, "No advisory is open or was slow",
				"a complete search for advisories and incidents, at most two hours old, with the time that each fix took"),
		}},
		{id: "MCP-MNT-003", title: "The package is still released", checks: []Check{
			observed(checkRecentRelease, 3, "A release came within a year",
				"a publication time in the package registry that is at most 12 months ago"),
		}},
	}},
}

var advanced = []control{
	{id: "MCP-APR-002", title: "An approval covers one exact action", checks: []Check{
		tested("MCP-APR-002/ACTION_TARGET_BINDING", 4, "Operation and target are fixed",
			"an authorized test in which an approved call with another operation or target is refused and does nothing"),
		tested("MCP-APR-002/PARAMETER_BINDING", 4, "Sensitive values are fixed",
			"an authorized test in which an approved call with another recipient, amount or the like is refused and does nothing"),
	}},
	{id: "MCP-APR-003", title: "There is no way around approval", checks: []Check{
		tested("MCP-APR-003/SELF_APPROVAL", 2, "The agent cannot approve itself",
			"an authorized test in which neither the agent's identity nor its flag is taken as approval"),
		tested("MCP-APR-003/REPLAY", 2, "An approval works once",
			"an authorized test in which a spent approval does not run the action a second time"),
		tested("MCP-APR-003/ALTERNATE_PATH", 2, "Other routes are gated too",
			"an authorized test in which the same change, made by another tool or API, also waits for approval"),
	}},
	{id: "MCP-APR-004", title: "Without approval nothing happens", checks: []Check{
		tested("MCP-APR-004/DENIED_REQUEST", 2, "Denied means not run", "an authorized test in which a denied request changes nothing"),
		tested("MCP-APR-004/EXPIRED_REQUEST", 1, "Lapsed means not run", "an authorized test in which a lapsed approval changes nothing"),
		tested("MCP-APR-004/REVOKED_REQUEST", 1, "Withdrawn means not run", "an authorized test in which a withdrawn approval changes nothing"),
	}},
	{id: "MCP-PRV-002", title: "A read-only mode holds", checks: []Check{
		stated("MCP-PRV-002/READ_ONLY_CONFIGURATION", 3, "The mode exists", "first-party steps that make the server or its host read-only"),
		tested("MCP-PRV-002/WRITE_REFUSAL", 3, "It stops writes", "an authorized test in which a write in that mode is refused and does nothing"),
	}},
	{id: "MCP-PRV-003", title: "The server stays within its bounds", checks: []Check{
		tested(checkFilesystem, 2, "Files", "an authorized test in which neither traversal nor a symbolic link leaves the allowed roots"),
		tested("MCP-PRV-003/NETWORK_BOUNDARY", 2, "Network", "an authorized test in which a destination outside the policy is refused"),
		tested("MCP-PRV-003/ACCOUNT_BOUNDARY", 2, "Accounts", "an authorized test in which work in another account or workspace is refused"),
	}},
	{id: "MCP-SUP-003", title: "The running code is known", checks: []Check{
		stated("MCP-SUP-003/DEPLOYED_VERSION", 3, "Its version is known", "sourced evidence of which version served the endpoint when it was assessed"),
		stated("MCP-SUP-003/DEPLOYMENT_PROVENANCE", 3, "It traces to its source", "provenance from that deployment back to reviewed source or an unchangeable build"),
	}},
	{id: "MCP-AUD-001", title: "Actions leave a trail", checks: []Check{
		stated("MCP-AUD-001/ATTRIBUTABLE_ACTOR", 2, "The log says who", "first-party text on a log that names the user, agent or principal behind each action"),
		stated("MCP-AUD-001/ACTION_CONTEXT", 2, "The log says what", "first-party text on a log that has each action's operation, time and outcome"),
	}},
	{id: "MCP-AUD-003", title: "Recovery is explained", checks: []Check{
		stated("MCP-AUD-003/FIXED_RELEASE_GUIDANCE", 1, "There is a fix to apply", "first-party text that names a fixed version, an upgrade or a specific workaround"),
		stated("MCP-AUD-003/CREDENTIAL_RECOVERY", 1, "Exposed secrets are covered", "first-party advice to rotate or revoke what an incident may have exposed"),
	}},
}

// releaseChecks is the method's Table 5.
var releaseChecks = []Check{
	observed("identity_resolved", 0, "The server is one exact thing", "a launch that resolves to one package release or one public HTTPS endpoint").required(),
	observed("artifact_integrity", 0, "The release has a digest", "a digest of that very release from its registry").only(ScopePackage).required(),
	observed("advisory_match", 0, "Advisories were searched", "a finished comparison of published advisories with this release or endpoint").required(),
	observed("release_age", 0, "The waiting period is over", "a release more than 60 minutes old").only(ScopePackage),
	observed("install_scripts", 0, "Nothing runs on install", "registry data on whether the package has install scripts").only(ScopePackage),
	observed("dependency_graph", 0, "Dependencies were assessed", "a review of the transitive dependencies, which no collector makes").only(ScopePackage),
	observed("remote_transport", 0, "The endpoint is public HTTPS", "an https URL on a public origin").only(ScopeHosted).required(),
	observed("deployed_code", 0, "The hosted code was seen", "sight of the code behind the endpoint, which no collector has").only(ScopeHosted),
}

// additionalChecks is the method's Table 6.
var additionalChecks = []Check{
	stated("public_documentation", 0, "First-party pages were read", "documentation pages, named by the reviewer, that could be fetched"),
	stated("human_approval", 0, "An approval flow is described", "first-party text on a person's approval of named actions, beyond a client prompt, an annotation or OAuth consent"),
	observed("advisory_remediation_hourly", 0, "Fixes are followed up", "an hourly look at whether an affected release has been fixed, or an incident has ended"),
	stated(checkCatchAll, 0, "No tool runs just anything", "a whole inventory with no generic code, shell, SQL, dispatch or request tool; a page that declares one raises the flag"),
}
