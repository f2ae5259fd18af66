package admission_test

import (
	"testing"

	"mcpadmit/records"
	"mcpadmit/review/internal/admission"
)

func TestOnlyTheApprovedPackagesDigestCanChange(t *testing.T) {
	// An older record may name another package of this line than today's reading finds.
	launch := records.Launch{Command: []string{"sh", "-c", "npx first@1.0.0 & npx last@1.0.0"}}
	collected := &records.Collection{LaunchID: launch.ID(), Release: &records.Release{Digest: "sha512-new"}}
	for approved, want := range map[string]int{"first": 1, "last": 0} {
		terms := records.Terms{Launch: launch}
		terms.Provenance = records.Provenance{Package: &records.Package{Name: approved}, PackageDigest: "sha512-old"}
		changes := admission.ProvenanceChanges(terms, collected)
		if len(changes) != want || want == 1 && changes[0].Kind != records.PackageDigestChanged {
			t.Errorf("approved as %s: got %+v", approved, changes)
		}
	}
}
