package evidence

import (
	"fmt"
	"net/http"
	"strings"
	"time"

	"mcpadmit/collect/evidence/internal/fetch"
	"mcpadmit/records"
)

// The checks of the Durin MCP Security Index that collectors observe. Those that only a sentence
// can earn are with their phrase rules.
const (
	checkRefusal           records.CheckID = "MCP-AUT-001/UNAUTHENTICATED_REFUSAL"
	checkDiscovery         records.CheckID = "MCP-AUT-001/OAUTH_DISCOVERY"
	checkPKCE              records.CheckID = "MCP-AUT-001/PKCE_S256"
	checkResource          records.CheckID = "MCP-AUT-002/RESOURCE_IDENTIFIER"
	checkDelegation        records.CheckID = "MCP-AUT-003/DELEGATED_AUTHENTICATION"
	checkPermissions       records.CheckID = "MCP-PRV-001/PERMISSION_INVENTORY"
	checkPublisher         records.CheckID = "MCP-SUP-001/PUBLISHER_ATTRIBUTION"
	checkPublisherDomain   records.CheckID = "MCP-SUP-001/PUBLISHER_DOMAIN"
	checkTLS               records.CheckID = "MCP-SUP-002/VERIFIED_TLS"
	checkDomainAttribution records.CheckID = "MCP-SUP-002/DOMAIN_ATTRIBUTION"
	checkContact           records.CheckID = "MCP-MNT-001"
	checkRemediation       records.CheckID = "MCP-MNT-002"
	checkRecentRelease     records.CheckID = "MCP-MNT-003"

	checkIdentity        records.CheckID = "identity_resolved"
	checkIntegrity       records.CheckID = "artifact_integrity"
	checkAdvisoryMatch   records.CheckID = "advisory_match"
	checkReleaseAge      records.CheckID = "release_age"
	checkInstallScripts  records.CheckID = "install_scripts"
	checkDependencies    records.CheckID = "dependency_graph"
	checkRemoteTransport records.CheckID = "remote_transport"
	checkDeployedCode    records.CheckID = "deployed_code"
	checkDocumentation   records.CheckID = "public_documentation"
	checkHumanApproval   records.CheckID = "human_approval"
	checkHourlyRefresh   records.CheckID = "advisory_remediation_hourly"
)

// The checks of MCPGrade that collectors observe. A penalty is verified when it is clear.
const (
	penaltyPlaintext       records.CheckID = "no-tls-remote"
	penaltyCertificate     records.CheckID = "tls-invalid"
	penaltyImpersonation   records.CheckID = "server-identity-impersonation"
	penaltyNoAuthorization records.CheckID = "auth-none-on-public-remote"
	penaltySession         records.CheckID = "session-id-predictable"
	penaltyPrivateIssuer   records.CheckID = "as-url-private-ip"
	penaltyWildcardScope   records.CheckID = "scopes-wildcard-or-omnibus"
	penaltyNoPKCE          records.CheckID = "no-pkce-s256"
	penaltyNoResource      records.CheckID = "no-protected-resource-metadata"
	penaltyRegistration    records.CheckID = "dcr-open-to-world"
	penaltyUnpinned        records.CheckID = "unpinned-package"

	bonusPKCE   records.CheckID = "pkce-s256-enforced"
	bonusCIMD   records.CheckID = "cimd-supported"
	bonusPinned records.CheckID = "pinned-versioned-release"
	bonusSigned records.CheckID = "signed-package"
)

// longestNote bounds what an outside party can have stored.
const longestNote = 600

// report is what one collector found.
type report struct {
	now time.Time
	// source is where the observations that follow come from.
	source       string
	run          records.CollectorRun
	observations []records.Observation

	reach      records.Reach
	registry   *records.RegistryEntry
	release    *records.Release
	advisories []records.Advisory
}

// sourceOf names an address as the source of the observations that follow.
func (r *report) sourceOf(address string) { r.source = fetch.Shown(address) }

func (r *report) add(state records.State, note string, checks ...records.CheckID) {
	for _, check := range checks {
		r.observations = append(r.observations, records.Observation{
			Check: check, State: state, Source: clip(r.source), ObservedAt: r.now, Note: clip(note),
		})
	}
}

// judge records checks as verified if they are met, and as failed if not.
func (r *report) judge(met bool, note string, checks ...records.CheckID) {
	r.add(either(met, records.StateVerified, records.StateFailed), note, checks...)
}

// giveUp records why the checks are unknown, and hands the reason on. Any that were observed keep
// their state, since Collection.Add prefers the more telling one.
func (r *report) giveUp(reason error, checks ...records.CheckID) error {
	r.add(records.StateUnknown, withNextStep(reason), checks...)
	return reason
}

func withNextStep(err error) string {
	reason := strings.ReplaceAll(err.Error(), "\n", ", and ")
	switch status := fetch.Status(err); {
	case strings.Contains(reason, "; "):
		return reason
	case status == http.StatusNotFound:
		return reason + "; check the name, the version and the base URL"
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return reason + "; collection sends no credential, so enter this evidence by hand"
	default:
		return reason + "; collect again later, or enter the evidence by hand"
	}
}

func clip(text string) string {
	if len(text) > longestNote {
		text = text[:longestNote] + "…"
	}
	return strings.ToValidUTF8(text, "")
}

// either words a fact that holds or does not.
func either[T ~string](holds bool, yes, no T) T {
	if holds {
		return yes
	}
	return no
}

// spoken writes a duration in its most readable unit.
func spoken(span time.Duration) string {
	count, unit := span.Minutes(), "minute"
	switch {
	case span > 31*24*time.Hour:
		count, unit = span.Round(24*time.Hour).Hours()/24, "day"
	case span > 72*time.Hour:
		count, unit = span.Hours()/24, "day"
	case span >= 2*time.Hour:
		count, unit = span.Hours(), "hour"
	}
	figure := strings.TrimSuffix(fmt.Sprintf("%.1f", count), ".0")
	return figure + " " + unit + either(figure == "1", "", "s")
}
