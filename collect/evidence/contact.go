package evidence

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"mcpadmit/collect/evidence/internal/contact"
	"mcpadmit/collect/evidence/internal/fetch"
	"mcpadmit/collect/internal/oauthmeta"
	"mcpadmit/records"
)

func collectContact(ctx context.Context, r *run, found *report) error {
	var absence, failure error
	for _, look := range []func(context.Context) (contact.Contact, error){r.endpointContact, r.namespaceContact, r.repositoryContact} {
		published, err := look(ctx)
		switch {
		case published.Address != "":
			found.sourceOf(published.Source)
			found.add(records.StateDocumented, "the contact is "+published.Address, checkContact)
			return nil
		case errors.Is(err, errNoContact):
			absence = cmp.Or(absence, err)
		default:
			failure = cmp.Or(failure, err)
		}
	}
	found.source = "security.txt and SECURITY.md"
	switch {
	case failure != nil:
		return found.giveUp(failure, checkContact)
	case absence != nil:
		found.judge(false, strings.ReplaceAll(absence.Error(), "\n", ": "), checkContact)
	default:
		found.add(records.StateUnknown, "there is no domain and no GitHub repository to look in; enter the contact by hand", checkContact)
	}
	return nil
}

var errNoContact = errors.New("no security contact is published")

// noneIfAbsent tells a place that has no contact from a failure to learn where to look.
func noneIfAbsent(published contact.Contact, err error) (contact.Contact, error) {
	if fetch.Absent(err) {
		err = errors.Join(errNoContact, err)
	}
	return published, err
}

// endpointContact tries the endpoint's own host, then the domain above it if that is the publisher's.
func (r *run) endpointContact(ctx context.Context) (contact.Contact, error) {
	if !r.hasEndpoint() {
		return contact.Contact{}, nil
	}
	endpoint, err := r.endpoint()
	if err != nil {
		return contact.Contact{}, err
	}
	client, err := r.client(endpoint.String())
	if err != nil {
		return contact.Contact{}, err
	}
	published, err := contact.SecurityTxt(ctx, client, oauthmeta.Origin(endpoint), r.now)
	domain := site(endpoint)
	publishers := slices.ContainsFunc(r.server.Docs, func(address string) bool {
		page, ok := parseHTTP(address)
		return ok && site(page) == domain
	})
	if fetch.Absent(err) && publishers && domain != endpoint.Hostname() {
		published, err = contact.SecurityTxt(ctx, client, "https://"+domain, r.now)
	}
	return noneIfAbsent(published, err)
}

// namespaceContact tries the domain that the registry verified. A GitHub namespace has none.
func (r *run) namespaceContact(ctx context.Context) (contact.Contact, error) {
	if !r.hasEntry() || strings.HasPrefix(r.server.RegistryName, "io.github.") {
		return contact.Contact{}, nil
	}
	entry, err := r.entry()
	if err != nil {
		return contact.Contact{}, err
	}
	// An entry that describes something else must not lend its publisher's contact.
	if servesEndpoint, listsPackage := r.describedBy(entry.Server); !servesEndpoint && !listsPackage {
		return contact.Contact{}, nil
	}
	client, err := r.client("")
	if err != nil {
		return contact.Contact{}, err
	}
	return noneIfAbsent(contact.SecurityTxt(ctx, client, "https://"+entry.Server.Domain(), r.now))
}

func (r *run) repositoryContact(ctx context.Context) (contact.Contact, error) {
	repository, err := r.repository()
	owner, name, onGitHub := contact.GitHubRepository(repository)
	if !onGitHub {
		return contact.Contact{}, err
	}
	client, base, err := r.service("github-raw", r.config.GitHubRaw)
	if err != nil {
		return contact.Contact{}, err
	}
	return noneIfAbsent(contact.SecurityPolicy(ctx, client, base, owner, name))
}

// repository is the entry's, or else the package's. A bridge's own says nothing about the service.
func (r *run) repository() (address string, err error) {
	if r.hasEntry() {
		entry, entryErr := r.entry()
		address, err = entry.Server.Repository.URL, entryErr
	}
	wanted, _ := r.subject()
	switch {
	case address != "" || wanted == nil || r.hasEndpoint() && wanted.listing == nil:
		return address, err
	case wanted.Direct:
		return wanted.Name, err
	}
	details, detailsErr := r.details()
	return details.Repository, cmp.Or(err, detailsErr)
}
