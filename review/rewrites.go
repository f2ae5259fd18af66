package review

import (
	"slices"

	"mcpadmit/records"
	"mcpadmit/records/safe"
)

// Rewrite replaces the description of the definition with a hash. The original text undoes it.
func (w *Workbench) Rewrite(name string, hash records.Hash, description string) (*Case, error) {
	return w.decide(name, "rewrite", func(a *action, decisions *records.Decisions) error {
		definition, err := a.before.definition(hash)
		if err != nil {
			return err
		}
		a.note("%s", definition.Label())
		return rewriteIn(decisions, definition, description)
	})
}

func rewriteIn(decisions *records.Decisions, definition records.Definition, description string) error {
	if description == definition.Description() {
		delete(decisions.Rewrites, definition.SHA256)
		return nil
	}
	if !definition.Pinned() {
		return records.Invalidf("%s is not pinned, so a rewrite would not hold; leave it out instead", definition.Label())
	}
	if safe.Block(description) != description {
		return records.Invalidf("the new text of %s holds hidden characters; remove them", definition.Label())
	}
	decisions.Rewrites[definition.SHA256] = description
	_, err := definition.WithDescription(description)
	return err
}

func (c *Case) definition(hash records.Hash) (records.Definition, error) {
	listing := listingOf(c.captured())
	if at := slices.IndexFunc(listing, func(definition records.Definition) bool { return definition.SHA256 == hash }); at >= 0 {
		return listing[at], nil
	}
	return records.Definition{}, records.Invalidf("no text under review has the hash %s; the server has changed, so load it again", hash.Short())
}

// carryRewrites keeps the reviewer's wording for a definition that has changed. Dropping it would
// put the server's own back before agents, unseen if the change was to another field.
func (a *action) carryRewrites(snapshot records.Snapshot) {
	context, _ := a.before.Context(snapshot.Context)
	rewrites := a.review.Decisions.Rewrites
	if !context.Admitted || len(rewrites) == 0 {
		return
	}
	earlier := map[records.Ref]records.Hash{}
	if record := a.before.Record; record != nil { // For a tool that went and has come back.
		for _, rewrite := range record.Rewrites {
			earlier[rewrite.Served.Ref] = rewrite.OriginalSHA256
		}
	}
	for _, text := range context.Texts {
		earlier[text.Ref] = text.SHA256
	}
	for _, definition := range snapshot.Listing.Pinned() {
		wording, rewritten := rewrites[earlier[definition.Ref]]
		if _, err := definition.WithDescription(wording); rewritten && err == nil && wording != definition.Description() {
			rewrites[definition.SHA256] = wording
		}
	}
}

// InDescription reports whether a finding lies in the one field that a rewrite replaces. An outside
// scanner may name the tool and no place in it.
func InDescription(finding records.Finding) bool {
	if finding.Kind == "" || finding.InKey {
		return false
	}
	return finding.Path == records.Definition{Ref: finding.Ref()}.DescriptionPath() || finding.Scanner != "" && finding.Path == ""
}
