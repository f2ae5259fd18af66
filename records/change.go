package records

import "time"

// ChangeKind names a reason to review a server again.
type ChangeKind string

// Changes to pinned text. One tool can have several.
const (
	ToolAdded           ChangeKind = "tool-added"
	ToolRemoved         ChangeKind = "tool-removed"
	DescriptionChanged  ChangeKind = "description-changed"
	SchemaChanged       ChangeKind = "schema-changed"
	AnnotationsChanged  ChangeKind = "annotations-changed"
	OtherFieldChanged   ChangeKind = "other-field-changed"
	InstructionsChanged ChangeKind = "instructions-changed"
	PromptsChanged      ChangeKind = "prompts-changed"
	ResourcesChanged    ChangeKind = "resources-changed"
)

// Changes outside the text.
const (
	CommandChanged         ChangeKind = "command-changed"
	EndpointChanged        ChangeKind = "endpoint-changed"
	PackageVersionChanged  ChangeKind = "package-version-changed"
	PackageDigestChanged   ChangeKind = "package-digest-changed"
	OperatorChanged        ChangeKind = "operator-changed"
	ContextAdded           ChangeKind = "context-added"
	ContextChanged         ChangeKind = "context-changed"
	ProtocolChanged        ChangeKind = "protocol-changed"
	ClientProtocolChanged  ChangeKind = "client-protocol-changed"
	CacheScopeChanged      ChangeKind = "cache-scope-changed"
	ListingUnpinnable      ChangeKind = "listing-unpinnable"
	FindingAdded           ChangeKind = "finding-added"
	ApprovalExpired        ChangeKind = "expired"
	CatalogChanged         ChangeKind = "catalog-changed"
	RegistryVersionChanged ChangeKind = "registry-version-changed"
	RegistryDeleted        ChangeKind = "registry-deleted"
	NamespaceOwnerChanged  ChangeKind = "namespace-owner-changed"
	AdvisoryAdded          ChangeKind = "advisory-added"
	LockChanged            ChangeKind = "lock-changed"
	DependenciesMoved      ChangeKind = "dependencies-moved"
)

// EditsLaunch reports whether the change is to the launch under review, and not to the approved one.
func (k ChangeKind) EditsLaunch() bool {
	return k == CommandChanged || k == EndpointChanged || k == PackageVersionChanged || k == LockChanged
}

// ChangesText reports whether the change is to pinned text.
func (k ChangeKind) ChangesText() bool {
	switch k {
	case ToolAdded, ToolRemoved, DescriptionChanged, SchemaChanged, AnnotationsChanged, OtherFieldChanged,
		InstructionsChanged, PromptsChanged, ResourcesChanged:
		return true
	default:
		return false
	}
}

// StopsAllCalls reports whether the change puts the code or its keeper in doubt, so that no
// approved text can make a call acceptable.
func (k ChangeKind) StopsAllCalls() bool {
	switch k {
	case OperatorChanged, NamespaceOwnerChanged, PackageDigestChanged, RegistryDeleted, AdvisoryAdded:
		return true
	default:
		return false
	}
}

// Change is one way in which a server differs from its record.
type Change struct {
	Context string     `json:"context,omitzero"`
	Kind    ChangeKind `json:"kind"`
	// Tool names the tool that changed, and Name a prompt, template or resource.
	Tool string `json:"tool,omitzero"`
	Name string `json:"name,omitzero"`
	// Paths are the JSON Pointers of the fields that differ.
	Paths []string `json:"paths,omitempty"`
	// Detail says in words what the change means. It can hold server text.
	Detail string `json:"detail,omitzero"`
	// Old and New are a definition's hashes, or the two values of a change outside the text.
	Old string `json:"old,omitzero"`
	New string `json:"new,omitzero"`
}

// Trigger is a change that sent a record back to review. Only a new record clears it.
type Trigger struct {
	Change `json:",inline"`
	At     time.Time `json:"at"`
	// Snapshot is the ID of the snapshot that showed the change.
	Snapshot int `json:"snapshot,omitzero"`
}
