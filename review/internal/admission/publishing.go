package admission

import "mcpadmit/records"

// publishing says who published the release under review, or is nil. It is compared with what the
// approved record holds, and for a record that holds nothing, with what the registry now says.
func publishing(c *Case) *records.Publishing {
	if signed := c.Pending; signed != nil && signed.Provenance.Publishing != nil {
		return signed.Provenance.Publishing
	}
	previous := PreviousTerms(c)
	if c.Collection == nil || c.Collection.Release == nil || c.Collection.Release.Publishing == nil {
		if previous == nil && c.Record != nil {
			return c.Record.Provenance.Publishing
		}
		return nil
	}
	found := *c.Collection.Release.Publishing
	if previous == nil {
		found.Approved = nil
	} else if stored := previous.Provenance.Publishing; stored != nil {
		found.Approved = &stored.Release
	}
	return &found
}

// Publication lists who published the release, and what differs from the approved one. It is empty
// until the registry has been asked. Show it under records.PublishingTitle.
func (c *Case) Publication() (facts []Fact) {
	if found := publishing(c); found != nil {
		for _, fact := range found.Facts(c.At) {
			facts = append(facts, Fact(fact))
		}
	}
	return facts
}

// ApprovedVersion is the release in force of the package that is under review, or "".
func ApprovedVersion(c *Case) string {
	previous := PreviousTerms(c)
	wanted, _ := c.Server.Launch.Package()
	if previous == nil {
		return ""
	}
	if approved, _ := previous.Launch.Package(); approved.Name == wanted.Name && approved.Exact {
		return approved.Version
	}
	return ""
}
