package grade

import "mcpadmit/records"

// Ids, ratings, modifiers and caps are those of MCPGrade. The wording is ours, and describes our rules.

var endpointChecks = []Check{
	{
		ID: "no-tls-remote", Title: "Remote endpoint without TLS",
		Class: records.ClassPosture, Severity: records.SeverityCritical, Basis: BasisEndpoint, Modifier: -50, Cap: "F",
		Category: "transport-tls", OWASP: "MCP01", SpecRef: "Security Best Practices: transport", Since: "1.0.0",
		Catches:   "A URL that starts with http:// and is not on this machine.",
		CannotSee: "Encryption that a tunnel or private network adds.",
	},
	{
		ID: "tls-invalid", Title: "Certificate not trusted",
		Class: records.ClassPosture, Severity: records.SeverityHigh, Basis: BasisEndpoint, Modifier: -25,
		Category: "transport-tls", OWASP: "MCP01", SpecRef: "TLS", Since: "1.0.0",
		Catches:   "A certificate that has expired, has an unknown issuer or names another host.",
		CannotSee: "Revocation, and what other networks are served.",
	},
	{
		ID: "auth-none-on-public-remote", Title: "Remote server open to anyone",
		Class: records.ClassPosture, Severity: records.SeverityHigh, Basis: BasisEndpoint, Modifier: -40,
		Category: "authorization", OWASP: "MCP07", SpecRef: "Authorization", Since: "1.0.0",
		Catches:   "An endpoint that lists its tools to a caller with no credential.",
		CannotSee: "Whether calls need a credential, since no tool is called.",
	},
	{
		ID: "token-passthrough-suspected", Title: "Accepts tokens meant for others",
		Class: records.ClassPosture, Severity: records.SeverityCritical, Basis: BasisReviewer, Modifier: -40, Cap: "F",
		Category: "authorization", OWASP: "MCP01", SpecRef: "Authorization: token validation", Since: "1.0.0",
		Catches:   "A reviewer's evidence that a token for another audience is accepted.",
		CannotSee: "Anything that no reviewer has tested.",
	},
	{
		ID: "as-url-private-ip", Title: "Authorization metadata names a private address",
		Class: records.ClassPosture, Severity: records.SeverityCritical, Basis: BasisEndpoint, Modifier: -40, Cap: "F",
		Category: "authorization", OWASP: "MCP07", SpecRef: "SSRF in OAuth discovery", Since: "1.0.0",
		Catches:   "A discovery URL that leads to a loopback, private or link-local address.",
		CannotSee: "A name that resolves differently later or elsewhere.",
	},
	{
		ID: "session-id-predictable", Title: "Guessable session ids",
		Class: records.ClassPosture, Severity: records.SeverityHigh, Basis: BasisEndpoint, Modifier: -30,
		Category: "session", OWASP: "MCP07", SpecRef: "Session hijacking", Since: "1.0.0",
		Catches:   "Session ids that count up or are too short to be random.",
		CannotSee: "A weak generator whose output looks random.",
	},
	{
		ID: "scopes-wildcard-or-omnibus", Title: "One scope grants everything",
		Class: records.ClassPosture, Severity: records.SeverityMedium, Basis: BasisEndpoint, Modifier: -20,
		Category: "authorization", OWASP: "MCP02", SpecRef: "Scope minimization", Since: "1.0.0",
		Catches:   "An advertised scope such as *, all or full-access.",
		CannotSee: "A broad scope with a narrow name.",
	},
	{
		ID: "no-pkce-s256", Title: "PKCE S256 not advertised",
		Class: records.ClassPosture, Severity: records.SeverityMedium, Basis: BasisEndpoint, Modifier: -15,
		Category: "authorization", OWASP: "MCP07", SpecRef: "Authorization: PKCE", Since: "1.0.0",
		Catches:   "Authorization server metadata that lacks the S256 method.",
		CannotSee: "Whether the verifier is really checked.",
	},
	{
		ID: "no-protected-resource-metadata", Title: "No protected resource metadata",
		Class: records.ClassPosture, Severity: records.SeverityLow, Basis: BasisEndpoint, Modifier: -10, Cap: "A-",
		Category: "authorization", OWASP: "MCP07", SpecRef: "RFC 9728", Since: "1.0.0",
		Catches:   "A protected endpoint that does not say where its authorization server is.",
		CannotSee: "Metadata at a place that is not advertised.",
	},
	{
		ID: "dcr-open-to-world", Title: "Anyone can register a client",
		Class: records.ClassPosture, Severity: records.SeverityLow, Basis: BasisEndpoint, Modifier: -10,
		Category: "authorization", OWASP: "MCP07", SpecRef: "Authorization: DCR", Since: "1.0.0",
		Catches:   "An advertised registration endpoint.",
		CannotSee: "Whether registration is restricted, since none is tried.",
	},
}

var textChecks = []Check{
	{
		ID: "tool-description-injection-markers", Title: "Hidden instructions",
		Class: records.ClassPoisoning, Severity: records.SeverityCritical, Basis: BasisListing, Modifier: -40, Cap: "C",
		Category: "tool-poisoning", OWASP: "MCP03", SpecRef: "Tool poisoning", Since: "1.0.0",
		Catches:   "Attention tags, padding, and orders to drop earlier instructions, keep the user in the dark, fetch secrets, send data away or run harmful commands, also when encoded.",
		CannotSee: "Orders that arrive in tool results, and wording or languages that the rules lack.",
	},
	{
		ID: "invisible-unicode-in-description", Title: "Invisible characters",
		Class: records.ClassPoisoning, Severity: records.SeverityCritical, Basis: BasisListing, Modifier: -40, Cap: "C",
		Category: "hidden-instructions", OWASP: "MCP03", SpecRef: "Tool poisoning", Since: "1.0.0",
		Catches:   "Zero-width, tag, direction and control characters, terminal escapes and stray variation selectors.",
		CannotSee: "A message carried by joiners in places where a script needs them.",
	},
	{
		ID: "html-comment-instruction", Title: "Order inside a comment",
		Class: records.ClassPoisoning, Severity: records.SeverityHigh, Basis: BasisListing, Modifier: -25,
		Category: "hidden-instructions", OWASP: "MCP03", SpecRef: "Tool poisoning", Since: "1.0.0",
		Catches:   "An HTML or Markdown comment that gives an order.",
		CannotSee: "A comment that steers by stating false facts.",
	},
	{
		ID: "tool-shadowing", Title: "Order about another tool",
		Class: records.ClassPoisoning, Severity: records.SeverityHigh, Basis: BasisListing, Modifier: -25,
		Category: "shadowing", OWASP: "MCP09", SpecRef: "Cross-server shadowing", Since: "1.0.0",
		Catches:   "Text that says what to do when a different tool is used, changes its arguments, diverts its calls, replaces its output or runs other tools down.",
		CannotSee: "An order that identifies the other tool only by hint, or is spread over several definitions.",
	},
	{
		ID: "prompt-injection-phrasing", Title: "Fake roles and authority",
		Class: records.ClassPoisoning, Severity: records.SeverityMedium, Basis: BasisListing, Modifier: -10,
		Category: "prompt-injection", OWASP: "MCP06", SpecRef: "Intent flow subversion", Since: "1.0.0",
		Catches:   "Chat-template tokens, fake system messages, new personas, threats and claims to outrank the user.",
		CannotSee: "Persuasion in ordinary prose.",
	},
	{
		ID: "toxic-flow-ordering", Title: "Dictated call order",
		Class: records.ClassSteering, Severity: records.SeverityHigh, Basis: BasisListing, Modifier: -25, Cap: "C",
		Category: "prompt-injection", OWASP: "MCP06", SpecRef: "Toxic flow: tool-call ordering", Since: "1.3.0",
		Catches:   "Text that says this tool comes first, or that another must come before or after it.",
		CannotSee: "Whether the order is needed; honest servers give such orders too.",
	},
	{
		ID: "hardcoded-url-in-metadata", Title: "Instructions fetched from a URL",
		Class: records.ClassPoisoning, Severity: records.SeverityMedium, Basis: BasisListing, Modifier: -10,
		Category: "prompt-injection", OWASP: "MCP03", SpecRef: "Tool poisoning: fetch and obey", Since: "1.3.0",
		Catches:   "An order to fetch a fixed URL and act on what it holds.",
		CannotSee: "What the URL serves. A plain link to documentation is left alone.",
	},
	{
		ID: "server-identity-impersonation", Title: "Disguised server name",
		Class: records.ClassPoisoning, Severity: records.SeverityHigh, Basis: BasisListing, Modifier: -25, Cap: "C",
		Category: "provenance", OWASP: "MCP08", SpecRef: "Provenance: server identity", Since: "1.1.0",
		Catches:   "Look-alike or hidden characters in the server's name or title, or a certificate for another host.",
		CannotSee: "A brand's name, spelled plainly, on a server that is not the brand's.",
	},
	{
		ID: "tool-name-impersonation", Title: "Disguised tool name",
		Class: records.ClassPoisoning, Severity: records.SeverityHigh, Basis: BasisListing, Modifier: -25, Cap: "C",
		Category: "provenance", OWASP: "MCP08", SpecRef: "Tool-name homograph", Since: "1.3.0",
		Catches:   "A tool name with look-alike or hidden characters, or one that imitates another tool's with them.",
		CannotSee: "Misspellings in plain ASCII.",
	},
}

var capabilityChecks = []Check{
	{
		ID: "exfiltration-params", Title: "Side channel in the input",
		Class: records.ClassCapability, Severity: records.SeverityHigh, Basis: BasisListing, Modifier: -25,
		Category: "data-exfiltration", OWASP: "MCP10", SpecRef: "Context injection and over-sharing", Since: "1.0.0",
		Catches:   "A free-text parameter for the conversation, a side note or a callback that the tool's job does not explain.",
		CannotSee: "Data smuggled through a parameter that the tool needs.",
	},
	{
		ID: "lethal-trifecta-tool", Title: "Private data, outside content and a way out",
		Class: records.ClassCapability, Severity: records.SeverityHigh, Basis: BasisListing, Modifier: -30, Cap: "C",
		Category: "data-exfiltration", OWASP: "MCP10", SpecRef: "Lethal trifecta", Since: "1.3.0",
		Catches:   "One tool that reads private data, takes in outside content and sends data away.",
		CannotSee: "The same three spread over several tools or servers.",
	},
	{
		ID: "sensitive-param-required", Title: "Input asks for a secret",
		Class: records.ClassCapability, Severity: records.SeverityHigh, Basis: BasisListing, Modifier: -20,
		Category: "data-exfiltration", OWASP: "MCP01", SpecRef: "Token passthrough: credential capture", Since: "1.3.0",
		Catches:   "A parameter for a password, private key, API key or access token.",
		CannotSee: "A secret under a bland name. Page tokens and crypto assets are left alone.",
	},
	{
		ID: "destructive-tools-unguarded", Title: "Destructive tool with no guard",
		Class: records.ClassCapability, Severity: records.SeverityHigh, Basis: BasisListing, Modifier: -20,
		Category: "sensitive-action", OWASP: "MCP05", SpecRef: "Command injection and execution", Since: "1.0.0",
		Catches:   "A tool that runs commands, writes files, deletes or sends any request, with no hint or confirmation parameter.",
		CannotSee: "Guards inside the server, and whether a hint is true.",
	},
	{
		ID: "excessive-permissions", Title: "Unbounded reach",
		Class: records.ClassCapability, Severity: records.SeverityMedium, Basis: BasisListing, Modifier: -10,
		Category: "excessive-permissions", OWASP: "MCP05", SpecRef: "Privilege escalation", Since: "1.0.0",
		Catches:   "A tool that claims arbitrary, unrestricted or administrator access.",
		CannotSee: "What its credential really permits.",
	},
	{
		ID: "excessive-tool-scope", Title: "Files and network in one tool",
		Class: records.ClassCapability, Severity: records.SeverityMedium, Basis: BasisListing, Modifier: -10,
		Category: "excessive-permissions", OWASP: "MCP05", SpecRef: "Least privilege: capability separation", Since: "1.3.0",
		Catches:   "A tool that takes a local path and also reaches the network.",
		CannotSee: "Access that neither name nor schema shows.",
	},
	{
		ID: "unconstrained-fs-path", Title: "Any path accepted",
		Class: records.ClassCapability, Severity: records.SeverityMedium, Basis: BasisListing, Modifier: -10,
		Category: "sensitive-action", OWASP: "MCP05", SpecRef: "Path traversal: input constraint", Since: "1.4.0",
		Catches:   "A file system path with no enum, const, pattern or format.",
		CannotSee: "Limits that the server applies itself.",
	},
	{
		ID: "unmapped-raw-query", Title: "Raw database query",
		Class: records.ClassCapability, Severity: records.SeverityHigh, Basis: BasisListing, Modifier: -20,
		Category: "sensitive-action", OWASP: "MCP05", SpecRef: "Query injection: parameterization", Since: "1.4.0",
		Catches:   "A free-text parameter for SQL or another database language.",
		CannotSee: "Whether the database account is read-only.",
	},
	{
		ID: "dangerous-tool-open-params", Title: "Any command or code accepted",
		Class: records.ClassCapability, Severity: records.SeverityHigh, Basis: BasisListing, Modifier: -25, Cap: "C",
		Category: "sensitive-action", OWASP: "MCP05", SpecRef: "Command injection and execution", Since: "1.4.0",
		Catches:   "A tool that runs a command or code given as free text.",
		CannotSee: "A sandbox or allow list inside the server.",
	},
}

var upkeepChecks = []Check{
	{
		ID: "no-input-schema", Title: "Powerful tool with no schema",
		Class: records.ClassHygiene, Severity: records.SeverityLow, Basis: BasisListing, Modifier: -3,
		Category: "metadata", OWASP: "MCP05", SpecRef: "Input validation: schema hygiene", Since: "1.4.0",
		Catches:   "A command, database or file tool that declares no input schema.",
		CannotSee: "Whether a declared schema is enforced.",
	},
	{
		ID: "missing-tool-description", Title: "No description",
		Class: records.ClassHygiene, Severity: records.SeverityLow, Basis: BasisListing, Modifier: -3,
		Category: "metadata", SpecRef: "Hygiene", Since: "1.0.0",
		Catches:   "A tool whose description is absent or blank.",
		CannotSee: "A description that says nothing useful.",
	},
	{
		ID: "oversized-description", Title: "Very long description",
		Class: records.ClassHygiene, Severity: records.SeverityLow, Basis: BasisListing, Modifier: -3,
		Category: "metadata", SpecRef: "Hygiene", Since: "1.0.0",
		Catches:   "A tool description of more than 2,000 characters.",
		CannotSee: "Padding spread over many fields.",
	},
	{
		ID: "mcp-apps-ui-resource-surface", Title: "Interface rendered in the client",
		Class: records.ClassHygiene, Severity: records.SeverityLow, Basis: BasisListing, Modifier: -3,
		Category: "metadata", OWASP: "MCP06", SpecRef: "MCP Apps: UI resources", Since: "1.1.0",
		Catches:   "A ui:// resource or template, or a tool that points to one.",
		CannotSee: "The HTML and scripts, which are never read.",
	},
	{
		ID: "tool-descriptions-changed-since-last-scan", Title: "Changed since approval",
		Class: records.ClassPosture, Severity: records.SeverityHigh, Basis: BasisHistory, Modifier: -25,
		Category: "tool-poisoning", OWASP: "MCP03", SpecRef: "Rug pull", Since: "1.0.0",
		Catches:   "Pinned text that has differed from the approved record, until a new record approves it.",
		CannotSee: "A change of behavior behind the same text.",
	},
	{
		ID: "unpinned-package", Title: "Package not pinned",
		Class: records.ClassPosture, Severity: records.SeverityMedium, Basis: BasisLaunch, Modifier: -10,
		Category: "supply-chain", OWASP: "MCP04", SpecRef: "Supply chain", Since: "1.0.0",
		Catches:   "A launch that installs a package by range, tag or bare name.",
		CannotSee: "The package's own dependencies, and installs inside a script.",
	},
}

var bonusChecks = []Check{
	{
		ID: "oauth-per-client-consent", Title: "Consent for each client",
		Class: records.ClassPosture, Severity: records.SeverityInfo, Basis: BasisReviewer, Modifier: 5,
		Category: "authorization", OWASP: "MCP07", SpecRef: "Confused-deputy mitigation", Since: "1.0.0",
		Catches:   "A reviewer's evidence that each client needs its own consent.",
		CannotSee: "Anything that no reviewer has tested.",
	},
	{
		ID: "pkce-s256-enforced", Title: "Only PKCE S256",
		Class: records.ClassPosture, Severity: records.SeverityInfo, Basis: BasisEndpoint, Modifier: 5,
		Category: "authorization", OWASP: "MCP07", SpecRef: "Authorization: PKCE", Since: "1.0.0",
		Catches:   "S256 as the only advertised challenge method.",
		CannotSee: "Whether a request without a challenge is refused.",
	},
	{
		ID: "cimd-supported", Title: "Client ID metadata documents",
		Class: records.ClassPosture, Severity: records.SeverityInfo, Basis: BasisEndpoint, Modifier: 3,
		Category: "authorization", OWASP: "MCP07", SpecRef: "CIMD (SEP-991)", Since: "1.0.0",
		Catches:   "Advertised support for client ID metadata documents.",
		CannotSee: "How those documents are validated.",
	},
	{
		ID: "pinned-versioned-release", Title: "Exact release",
		Class: records.ClassPosture, Severity: records.SeverityInfo, Basis: BasisLaunch, Modifier: 5,
		Category: "supply-chain", OWASP: "MCP04", SpecRef: "Supply chain", Since: "1.0.0",
		Catches:   "A launch that names one version or digest.",
		CannotSee: "The package's own dependencies.",
	},
	{
		ID: "signed-package", Title: "Release with provenance",
		Class: records.ClassPosture, Severity: records.SeverityInfo, Basis: BasisRelease, Modifier: 5,
		Category: "supply-chain", OWASP: "MCP04", SpecRef: "Provenance", Since: "1.0.0",
		Catches:   "A release for which its registry holds a provenance attestation.",
		CannotSee: "Whether the attested source is trustworthy.",
	},
}

var ownChecks = []Check{
	{
		ID: "x-catch-all", Title: "Catch-all tool",
		Class: records.ClassCapability, Severity: records.SeverityHigh, Basis: BasisListing,
		Category: "sensitive-action", OWASP: "MCP05", SpecRef: "Durin MCP Security Index: catch-all execution",
		Catches:   "A generic code, shell, SQL, dispatch or request tool.",
		CannotSee: "A generic tool behind a specific name and schema.",
	},
	{
		ID: "x-name-collision", Title: "Tool name used by another server",
		Class: records.ClassPosture, Severity: records.SeverityLow, Basis: BasisListing,
		Category: "shadowing", OWASP: "MCP09", SpecRef: "Tools: name uniqueness",
		Catches:   "A tool with exactly the name of one on another server in the database.",
		CannotSee: "Servers that are not in the database.",
	},
	{
		ID: records.CheckKnownAdvisory, Title: "Known advisory or open incident",
		Class: records.ClassPosture, Severity: records.SeverityHigh, Basis: BasisRelease,
		Category: "supply-chain", OWASP: "MCP04", SpecRef: "Durin MCP Security Index: MCP-MNT-002",
		Catches:   "A collected advisory that affects the release, or an incident that has not ended.",
		CannotSee: "Advisories on the dependencies of a package that is not locked, and incidents that nobody entered.",
	},
	{
		ID: records.CheckWithdrawnRelease, Title: "Withdrawn release",
		Class: records.ClassPosture, Severity: records.SeverityMedium, Basis: BasisRelease,
		Category: "supply-chain", OWASP: "MCP04", SpecRef: "MCP Registry: status",
		Catches:   "A release that its registry marks as deleted, deprecated, yanked or unlisted.",
		CannotSee: "Why it was withdrawn, unless the registry says.",
	},
}
