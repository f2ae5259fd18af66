package evidence

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"mcpadmit/collect/evidence/internal/fetch"
	"mcpadmit/collect/evidence/internal/probe"
	"mcpadmit/collect/internal/oauthmeta"
	"mcpadmit/collect/internal/web"
	"mcpadmit/records"
)

const mostIssuers = 5

var (
	issuerChecks        = []records.CheckID{checkPKCE, penaltyNoPKCE, penaltyRegistration, bonusPKCE, bonusCIMD}
	authorizationChecks = append([]records.CheckID{
		checkDiscovery, checkResource, checkDelegation, checkPermissions,
		penaltyNoResource, penaltyWildcardScope, penaltyPrivateIssuer,
	}, issuerChecks...)

	omnibusScope = regexp.MustCompile(`(?i)\*|^(mcp[:._/])?(all|everything|full|(full|all)[-_:. ]?access)$`)
	// identityScopes come with every OpenID provider and limit nothing that the server does.
	identityScopes = []string{"openid", "profile", "email", "address", "phone", "offline_access"}
)

// observeAuthorization follows the chain from the refusal to the authorization servers.
func (r *run) observeAuthorization(ctx context.Context, found *report, client fetch.Client, endpoint *url.URL, result probe.Result) error {
	named, scopes := oauthmeta.Challenge(result.Challenges)
	get := metadataGetter(client)
	resource, source, err := get.Resource(ctx, endpoint, named)
	found.sourceOf(source)
	names := resource.AuthorizationServers[:min(len(resource.AuthorizationServers), mostIssuers)]
	switch {
	case err == nil:
		observeResource(found, resource, endpoint, result)
	case oauthmeta.Absent(err):
		found.judge(false, "there is no protected-resource metadata: "+err.Error(), checkDiscovery, checkResource, penaltyNoResource)
		// The 2025-03-26 revision has the authorization server at the endpoint's own origin.
		names = []string{oauthmeta.Origin(endpoint)}
	default:
		return errors.Join(err, r.observeAddresses(ctx, found, endpoint, []string{named}, err))
	}

	addresses := append([]string{named}, resource.AuthorizationServers...)
	var issuers []oauthmeta.Issuer
	var sources []string
	var failure, absence error
	for _, name := range names {
		issuer, source, err := get.Issuer(ctx, name)
		switch {
		case err == nil:
			issuers, sources = append(issuers, issuer), append(sources, source)
			addresses = append(addresses, issuer.AuthorizationEndpoint, issuer.TokenEndpoint, issuer.RegistrationEndpoint, issuer.JWKSURI)
		case oauthmeta.Absent(err):
			absence = err
		default:
			failure = err
		}
	}
	if scopes = append(scopes, resource.ScopesSupported...); len(scopes) == 0 && len(issuers) > 0 {
		scopes = issuers[0].ScopesSupported
	}
	if len(scopes) > 0 || failure == nil {
		observeScopes(found, scopes)
	}
	failure = errors.Join(failure, r.observeAddresses(ctx, found, endpoint, addresses, failure))
	for i, issuer := range issuers {
		found.sourceOf(sources[i])
		observeIssuer(found, issuer)
	}
	switch {
	case absence != nil && len(resource.AuthorizationServers) > 0:
		found.judge(false, "the authorization server has no usable metadata: "+absence.Error(), checkPKCE, penaltyNoPKCE, bonusPKCE, bonusCIMD)
		found.add(records.StateUnknown, absence.Error(), penaltyRegistration)
	case len(issuers) == 0 && failure == nil:
		found.judge(false, "no authorization server is published", checkPKCE)
		found.add(records.StateNotApplicable, "no authorization server is published", issuerChecks...)
	}
	return failure
}

func metadataGetter(client fetch.Client) oauthmeta.Get {
	return func(ctx context.Context, address string) ([]byte, error) {
		request := fetch.Request{URL: address, Header: fetch.Accept("application/json"), Limit: oauthmeta.MaxBytes}
		reply, err := client.Do(ctx, request)
		if fetch.Absent(err) {
			err = oauthmeta.AbsentError{Cause: err}
		}
		return reply.Body, err
	}
}

func observeResource(found *report, resource oauthmeta.Resource, endpoint *url.URL, result probe.Result) {
	found.judge(true, "protected-resource metadata is served", penaltyNoResource)
	discoverable := len(resource.AuthorizationServers) > 0
	found.judge(discoverable, "the metadata names "+either(discoverable, strings.Join(resource.AuthorizationServers, ", "), "no authorization server"), checkDiscovery)
	covers := oauthmeta.Covers(resource.Resource, endpoint)
	found.judge(covers, fmt.Sprintf("the resource %q %s the endpoint", resource.Resource, either(covers, "covers", "does not cover")), checkResource)
	if discoverable && result.Refusal != 0 && !result.Opened {
		found.judge(true, "the endpoint refuses a client with no credential, and publishes an authorization server", checkDelegation)
	}
	limiting := slices.DeleteFunc(slices.Clone(resource.ScopesSupported), func(scope string) bool {
		return slices.Contains(identityScopes, scope) || omnibusScope.MatchString(scope)
	})
	slices.Sort(limiting)
	if limiting = slices.Compact(limiting); len(limiting) > 1 {
		found.add(records.StateDocumented, "the metadata advertises the scopes "+strings.Join(limiting, ", "), checkPermissions)
	} else {
		found.add(records.StateUnknown, "the metadata advertises fewer than two limited scopes", checkPermissions)
	}
}

func observeScopes(found *report, scopes []string) {
	if at := slices.IndexFunc(scopes, omnibusScope.MatchString); at >= 0 {
		found.judge(false, fmt.Sprintf("the scope %q grants everything", scopes[at]), penaltyWildcardScope)
	} else {
		found.judge(true, either(len(scopes) == 0, "no scope is advertised", "no advertised scope grants everything"), penaltyWildcardScope)
	}
}

// observeIssuer is called for each authorization server. A client may pick any, so the worst counts.
func observeIssuer(found *report, issuer oauthmeta.Issuer) {
	pkce, cimd := issuer.CodeChallengeMethodsSupported, issuer.ClientIDMetadataDocumentSupported
	methods := "the advertised PKCE methods are: " + either(len(pkce) == 0, "none", strings.Join(pkce, ", "))
	found.judge(slices.Contains(pkce, "S256"), methods, checkPKCE, penaltyNoPKCE)
	found.judge(slices.Equal(pkce, []string{"S256"}), methods, bonusPKCE)
	found.judge(cimd, "client ID metadata documents are "+either(cimd, "advertised", "not advertised"), bonusCIMD)
	closed := issuer.RegistrationEndpoint == ""
	found.judge(closed, either(closed, "no registration endpoint is advertised", "registration is advertised at "+fetch.Shown(issuer.RegistrationEndpoint)), penaltyRegistration)
}

// observeAddresses judges the addresses that the metadata names. unread is why some of it is missing.
func (r *run) observeAddresses(ctx context.Context, found *report, endpoint *url.URL, addresses []string, unread error) error {
	if records.IsLoopback(endpoint.Hostname()) {
		return nil
	}
	judged := map[string]bool{endpoint.Hostname(): true}
	var unresolved error
	for _, address := range addresses {
		parsed, err := url.Parse(address)
		if err != nil || parsed.Hostname() == "" || judged[parsed.Hostname()] {
			continue
		}
		judged[parsed.Hostname()] = true
		if err = r.admit(ctx, endpoint.String(), parsed); errors.Is(err, web.ErrGuarded) {
			found.judge(false, "the metadata points at "+fetch.Shown(address)+", which is not public and was not contacted", penaltyPrivateIssuer)
			return nil
		} else if err != nil {
			unresolved = err
		}
	}
	switch {
	case errors.Is(unread, web.ErrGuarded):
		found.judge(false, unread.Error(), penaltyPrivateIssuer)
	case unread == nil && unresolved == nil:
		found.judge(true, "the metadata points at no address that is more private than the server", penaltyPrivateIssuer)
	case unread == nil:
		return unresolved
	}
	return nil
}
