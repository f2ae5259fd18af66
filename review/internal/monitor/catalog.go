package monitor

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"mcpadmit/collect/file"
	"mcpadmit/collect/saved"
	"mcpadmit/collect/wire"
	"mcpadmit/records"
	"mcpadmit/review/drift"
	"mcpadmit/review/internal/admission"
	"mcpadmit/review/internal/ledger"
	"mcpadmit/review/internal/phrase"
)

// GatewayState says what a gateway's catalog means for agents. It is "" where none is watched.
type GatewayState string

// The states of a catalog.
const (
	GatewayApproved GatewayState = "approved"
	GatewayHolding  GatewayState = "holding"
	GatewayPassing  GatewayState = "passing"
	GatewayBehind   GatewayState = "behind"
	GatewayChanged  GatewayState = "changed"
	GatewayUnknown  GatewayState = "unknown"
)

// Sentence says the state in words.
func (s GatewayState) Sentence() string {
	return map[GatewayState]string{
		GatewayApproved: "the catalog agrees with the record",
		GatewayHolding:  "the server drifted, agents still read approved text",
		GatewayPassing:  "the server drifted, and the gateway passes its new text on to agents",
		GatewayBehind:   "the catalog is still that of the superseded record; roll out the new one",
		GatewayChanged:  "the catalog changed outside the process",
		GatewayUnknown:  "the catalog could not be read",
	}[s]
}

// catalogContext labels the snapshots that keep a changed catalog as evidence.
const catalogContext = "(gateway)"

// catalogData is what a gateway showed. Nothing is ever sent to it but a listing's requests.
type catalogData struct {
	// tools are the server's tools as the gateway serves them, if that is known.
	tools  *records.Snapshot
	target *drift.Target
	// catalogs are the tools, and a target's inline schema, compared with the record.
	catalogs []servedTools
	err      error
}

type servedTools struct {
	records.Snapshot
	changes []records.Change
}

// overridden is the server's catalog settings, with those that one check was given in their place.
func overridden(kept, given records.Catalog) records.Catalog {
	if given.Listing != "" && given.Listing != kept.Listing {
		kept.BearerEnv = "" // A credential goes to its own gateway only.
	}
	return records.Catalog{
		Listing: cmp.Or(given.Listing, kept.Listing), Prefix: cmp.Or(given.Prefix, kept.Prefix),
		BearerEnv: cmp.Or(given.BearerEnv, kept.BearerEnv), Target: cmp.Or(given.Target, kept.Target),
	}
}

func (m Monitor) readCatalog(ctx context.Context, c *admission.Case, options CheckOptions) *catalogData {
	catalog := overridden(c.Server.Catalog, options.Catalog)
	if catalog.Listing == "" && catalog.Target == "" {
		return nil
	}
	var seen catalogData
	var targetErr, listingErr error
	if catalog.Target != "" {
		seen.target, targetErr = readTarget(catalog.Target)
	}
	if catalog.Listing != "" {
		prefixes := []string{catalog.Prefix}
		if catalog.Prefix == "" && seen.target != nil {
			prefixes = []string{seen.target.Prefix()}
		} else if catalog.Prefix == "" {
			prefixes = []string{drift.Target{Name: c.Server.Name}.Prefix(), ""}
		}
		seen.tools, listingErr = m.listGateway(ctx, c, catalog, prefixes, options.Timeout)
	}
	if err := cmp.Or(targetErr, listingErr); err != nil {
		seen.err = fmt.Errorf("gateway: %w", err)
	}
	if seen.tools != nil {
		seen.catalogs = append(seen.catalogs, compareCatalog(c.Record.Terms, *seen.tools))
	}
	if target := seen.target; target != nil && target.Static && target.SchemaURI == "" {
		inline := records.Snapshot{Context: catalogContext, Source: records.SourceFile, CapturedAt: m.Now(), Listing: target.Tools}
		seen.catalogs = append(seen.catalogs, compareCatalog(c.Record.Terms, inline))
	}
	return &seen
}

func readTarget(path string) (*drift.Target, error) {
	document, err := file.Read(path, file.Document)
	if err != nil {
		return nil, err
	}
	target, err := drift.ParseTarget(document)
	if err != nil {
		return nil, err
	}
	return &target, nil
}

// listGateway gives the tools under the first of the prefixes that has any.
func (m Monitor) listGateway(ctx context.Context, c *admission.Case, catalog records.Catalog, prefixes []string, timeout time.Duration) (*records.Snapshot, error) {
	var whole records.Snapshot
	err := admission.CheckVariable(catalog.BearerEnv)
	switch {
	case err != nil:
	case strings.Contains(catalog.Listing, "://"):
		offer := wire.Options{
			Protocol: c.Record.ClientProtocol, Capabilities: c.Record.Snapshots[0].ClientCapabilities, Timeout: timeout,
		}
		whole, err = wire.Capture(ctx, records.Launch{URL: catalog.Listing}, records.Context{Label: catalogContext, BearerEnv: catalog.BearerEnv}, offer)
	default:
		whole, err = saved.Read([]string{catalog.Listing}, strings.NewReader(""))
	}
	if err != nil {
		return nil, err
	}
	for _, prefix := range prefixes {
		tools, err := drift.Unprefix(whole.Listing, prefix)
		if err != nil {
			return nil, err
		}
		// Tools that are all new are more likely another server's, under a prefix that was left out.
		if len(tools) > 0 && (prefix != "" || admitsAny(c, tools)) {
			return &records.Snapshot{Context: catalogContext, Source: whole.Source, CapturedAt: m.Now(), Listing: tools}, nil
		}
	}
	return nil, records.Invalidf("no tool of %s is listed under the prefix %q; give the right one with --gateway-prefix, or roll the server out", c.Server.Name, prefixes[0])
}

func admitsAny(c *admission.Case, tools records.Listing) bool {
	for _, context := range c.Record.Snapshots {
		for _, tool := range tools {
			if _, admitted := context.Tools[tool.Name]; admitted {
				return true
			}
		}
	}
	return false
}

// nearestServed gives the admitted context that tools are most like, and its served tools, because a
// gateway does not say with whose credential it listed the server.
func nearestServed(terms records.Terms, tools records.Listing) (label string, nearest records.Listing) {
	fewest := math.MaxInt
	for _, context := range terms.Snapshots {
		served := terms.Served(context).Of(records.KindTool)
		if changed := len(drift.Changed(served, tools)); changed < fewest {
			label, nearest, fewest = context.Label, served, changed
		}
	}
	return label, nearest
}

// compareCatalog says how a gateway's tools differ from those that the record serves.
func compareCatalog(terms records.Terms, tools records.Snapshot) servedTools {
	label, served := nearestServed(terms, tools.Listing)
	compared := servedTools{Snapshot: tools}
	aligned, _ := tools.Listing.WithRequiredOrderOf(served)
	for _, entry := range drift.Compare(served, aligned) {
		compared.changes = append(compared.changes, records.Change{
			Context: label, Kind: records.CatalogChanged, Tool: entry.Name, Detail: "in the gateway's catalog: " + entry.Summary(),
			Old: string(entry.Old.SHA256), New: string(entry.New.SHA256),
		})
	}
	return compared
}

// takeCatalog compares what a gateway showed with the record, and keeps the evidence of a change.
func takeCatalog(a *ledger.Action, seen catalogData, listings []relisting) (GatewayState, []records.Change) {
	record, state := a.Before.Record, GatewayApproved
	profile, _ := record.Enforcement.Profile()
	pinned := profile.Pins == records.PinsDefinitions
	var changes []records.Change
	if target := seen.target; target != nil {
		if differences := targetChanges(*record, *target); len(differences) > 0 && isLeftFromEarlierRecord(a, *target) {
			state = GatewayBehind
		} else {
			changes = differences
		}
		a.RaiseChanges(changes)
	}
	for _, catalog := range seen.catalogs {
		switch {
		case len(catalog.changes) == 0:
		case !pinned && mirrors(catalog.Listing, listings):
			state = GatewayPassing
		case servesEarlierRecord(a, catalog.Listing):
			state = GatewayBehind
		case len(changes) == 0 || changes[len(changes)-1].Tool == "":
			a.KeepEvidence(catalog.Snapshot, catalog.changes, false)
			changes = append(changes, catalog.changes...)
		}
	}
	switch {
	case len(changes) > 0:
		state = GatewayChanged
	case seen.err != nil:
		state = GatewayUnknown
	case state == GatewayApproved && slices.ContainsFunc(listings, relisting.drifted):
		state = GatewayPassing
		if pinned || seen.tools != nil {
			state = GatewayHolding
		}
	}
	return state, changes
}

// drifted reports whether the text differs from the approved text, or cannot be pinned.
func (r relisting) drifted() bool {
	return isUnpinnable(r.err) || r.err == nil && r.pin(r.snapshot) != r.approved.Definitions.PinSHA256()
}

// mirrors reports whether a catalog has only tools that the server itself lists now.
func mirrors(catalog records.Listing, listings []relisting) bool {
	for _, listed := range listings {
		own := listed.err == nil && listed.drifted()
		for _, entry := range drift.Changed(listed.snapshot.Listing.Of(records.KindTool), catalog) {
			own = own && entry.Removed()
		}
		if own {
			return true
		}
	}
	return false
}

// earlierTerms are those of the superseded record, which a gateway may serve until the new one is
// in production. They are nil from then on.
func earlierTerms(a *ledger.Action) *records.Terms {
	if steps := a.Before.Record.Rollout; len(steps) > 0 && steps[len(steps)-1].Stage == records.StageProduction {
		return nil
	}
	return ledger.SupersededTerms(a.Tx, *a.Before.Record)
}

func servesEarlierRecord(a *ledger.Action, tools records.Listing) bool {
	earlier := earlierTerms(a)
	if earlier == nil {
		return false
	}
	_, served := nearestServed(*earlier, tools)
	return len(drift.Changed(served, tools)) == 0
}

func isLeftFromEarlierRecord(a *ledger.Action, target drift.Target) bool {
	earlier := earlierTerms(a)
	return earlier != nil && len(targetSettings(*earlier, target)) == 0 &&
		!refreshedAt(target).After(admission.ApprovedAt(*a.Before.Record))
}

func refreshedAt(target drift.Target) time.Time {
	return admission.WholeSeconds(latest(target.LastSynchronizedAt, target.UpdatedAt))
}

func latest(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

// targetChanges compares a gateway target with the record. A target is to be refreshed only to roll
// a record out, so a refresh after the last step was somebody else's.
func targetChanges(record records.Record, target drift.Target) []records.Change {
	changes := targetSettings(record.Terms, target)
	last, what := admission.ApprovedAt(record), "the approval"
	if steps := record.Rollout; len(steps) > 0 {
		last, what = steps[len(steps)-1].At, "the last rollout step"
	}
	if refreshed := refreshedAt(target); refreshed.After(last) {
		changes = append(changes, records.Change{
			Kind: records.CatalogChanged, Old: last.UTC().Format(time.RFC3339), New: refreshed.Format(time.RFC3339),
			Detail: fmt.Sprintf("the gateway's target was synchronized or updated at %s, after %s (%s)", phrase.Minute(refreshed), what, phrase.Minute(last)),
		})
	}
	return changes
}

func targetSettings(terms records.Terms, target drift.Target) (changes []records.Change) {
	// An endpoint that is filled in from variables can hold a secret, which must not be stored.
	if endpoint := terms.Launch.URL; endpoint != "" && !strings.Contains(endpoint, "${") {
		cleaned, _ := records.Launch{URL: target.Endpoint}.WithoutSecrets(terms.Server)
		changes = admission.Changed(records.CatalogChanged, "the gateway target's endpoint", endpoint, cleaned.URL)
	}
	mode := "listing mode " + target.ListingMode
	if target.Static {
		mode = "a static schema"
	}
	approved := map[records.Point]string{
		records.PointAgentCoreStatic: "a static schema", records.PointAgentCoreDefault: "listing mode DEFAULT", records.PointAgentCoreDynamic: "listing mode DYNAMIC",
	}[terms.Enforcement.Point]
	return append(changes, admission.Changed(records.CatalogChanged, "the gateway's target", cmp.Or(approved, mode), mode)...)
}
