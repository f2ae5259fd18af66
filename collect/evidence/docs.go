package evidence

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/publicsuffix"
	"golang.org/x/sync/errgroup"

	"mcpadmit/collect/evidence/internal/fetch"
	"mcpadmit/collect/evidence/internal/pages"
	"mcpadmit/records"
)

const (
	pagesAtOnce     = 4
	longestApproval = 24 * time.Hour
)

func collectDocs(ctx context.Context, r *run, found *report) error {
	read := make([]pages.Page, len(r.server.Docs))
	failures := make([]error, len(read))
	var group errgroup.Group
	group.SetLimit(pagesAtOnce)
	for i, address := range r.server.Docs {
		group.Go(func() error {
			read[i], failures[i] = r.fetchPage(ctx, address)
			return nil
		})
	}
	failure := errors.Join(append(failures, group.Wait())...)
	for i, page := range read {
		if failures[i] == nil {
			found.sourceOf(r.server.Docs[i])
			found.add(records.StateDocumented, "a first-party page was read", checkDocumentation)
			observeClaims(found, pages.Claims(page.Text))
			r.observeAttribution(found, page)
		}
	}
	found.sourceOf(r.server.Docs[0])
	// Silence says nothing about a catch-all tool: the tool list decides that.
	checks := append(slices.DeleteFunc(pages.Checks(), func(c records.CheckID) bool { return c == pages.CheckCatchAll }), checkDocumentation, checkHumanApproval)
	if failure != nil {
		return found.giveUp(failure, checks...)
	}
	found.add(records.StateUnknown, "no sentence of the named pages matched a rule; name another page, or enter the evidence by hand", checks...)
	return nil
}

func (r *run) fetchPage(ctx context.Context, address string) (pages.Page, error) {
	named, ok := parseHTTP(address)
	if !ok {
		return pages.Page{}, fmt.Errorf("the page %s is not an HTTP address; correct it with mcpadmit edit --docs", fetch.Shown(address))
	}
	client, err := r.client(address)
	if err != nil {
		return pages.Page{}, err
	}
	page, err := pages.Fetch(ctx, client, address)
	if err == nil && site(page.URL) != site(named) {
		err = fmt.Errorf("%s redirects to another site, %s; name that page if it is first-party", named, fetch.Shown(page.URL.String()))
	}
	return page, err
}

// site is the domain that somebody registered, or the host itself if it has none.
func site(address *url.URL) string {
	host := strings.ToLower(address.Hostname())
	if _, err := netip.ParseAddr(host); err == nil {
		return host
	}
	if domain, err := publicsuffix.EffectiveTLDPlusOne(host); err == nil {
		return domain
	}
	return host
}

func observeClaims(found *report, claims []pages.Claim) {
	for _, claim := range claims {
		quotation := `"` + claim.Sentence + `"`
		switch {
		case claim.Check == pages.CheckCatchAll:
			found.judge(false, quotation, claim.Check)
		case claim.Lifetime > longestApproval:
			found.judge(false, quotation+" ("+spoken(claim.Lifetime)+", over the limit of 24 hours)", claim.Check)
		case claim.Lifetime > 0:
			found.add(records.StateDocumented, quotation+" ("+spoken(claim.Lifetime)+")", claim.Check)
		case claim.Check == "MCP-APR-001/HUMAN_REVIEW":
			found.add(records.StateDocumented, quotation, claim.Check, checkHumanApproval)
		default:
			found.add(records.StateDocumented, quotation, claim.Check)
		}
	}
}

// observeAttribution is the index's catalogue attribution. The catalogue is the reviewer's own: the
// operator that they named, and that operator's page naming this endpoint or package.
func (r *run) observeAttribution(found *report, page pages.Page) {
	if r.server.Operator == "" {
		return
	}
	says := "a page of the operator " + r.server.Operator + " names "
	if installed, ok := r.server.Launch.Package(); ok && !r.hasEndpoint() && page.Mentions(installed.Name) {
		found.add(records.StateDocumented, says+installed.Name, checkPublisher, checkPublisherDomain)
	}
	endpoint, err := r.endpoint()
	if err != nil || !page.Mentions(strings.TrimRight(endpoint.String(), "/")) {
		return
	}
	found.add(records.StateDocumented, says+endpoint.String(), checkPublisher)
	if site(endpoint) == site(page.URL) && !r.server.Launch.Local() {
		found.add(records.StateDocumented, says+endpoint.String()+", on its own domain", checkPublisherDomain, checkDomainAttribution)
	}
}
