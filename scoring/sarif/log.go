package sarif

import "mcpadmit/records"

// The part of SARIF's object model that we write.

const schemaURI = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

type log struct {
	Schema  string `json:"$schema"`
	Version string `json:"version"`
	Runs    []run  `json:"runs"`
}

type run struct {
	Tool        tool         `json:"tool"`
	Invocations []invocation `json:"invocations"`
	Artifacts   []artifact   `json:"artifacts,omitempty"`
	// Results is written even when empty: a run without it is one that did not scan.
	Results    []result      `json:"results"`
	Properties runProperties `json:"properties"`
}

type runProperties struct {
	Mode      string `json:"mode"`
	Algorithm string `json:"algorithm"`
}

type tool struct {
	Driver driver `json:"driver"`
}

type driver struct {
	Name    string `json:"name"`
	Version string `json:"version,omitzero"`
	Rules   []rule `json:"rules"`
}

type rule struct {
	ID         records.CheckID `json:"id"`
	Short      message         `json:"shortDescription"`
	Full       message         `json:"fullDescription"`
	Help       message         `json:"help"`
	Default    configuration   `json:"defaultConfiguration,omitzero"`
	Properties ruleProperties  `json:"properties"`
}

type configuration struct {
	Level string `json:"level"`
}

type ruleProperties struct {
	Class  records.Class `json:"class"`
	Tags   []string      `json:"tags"`
	Figure string        `json:"security-severity,omitzero"`
}

type message struct {
	Text string `json:"text"`
}

type invocation struct {
	Successful    bool           `json:"executionSuccessful"`
	Notifications []notification `json:"toolExecutionNotifications,omitempty"`
}

type notification struct {
	Level   string  `json:"level"`
	Message message `json:"message"`
}

type artifact struct {
	Location artifactLocation `json:"location"`
}

type artifactLocation struct {
	URI string `json:"uri"`
}

type result struct {
	RuleID       records.CheckID  `json:"ruleId"`
	RuleIndex    int              `json:"ruleIndex"`
	Level        string           `json:"level,omitzero"`
	Message      message          `json:"message"`
	Locations    []location       `json:"locations"`
	Fingerprints fingerprints     `json:"partialFingerprints"`
	Properties   resultProperties `json:"properties"`
}

type fingerprints struct {
	Finding records.FindingID `json:"mcpadmitFinding/v1"`
	// Line is the only one by which GitHub knows an alert again.
	Line records.FindingID `json:"primaryLocationLineHash"`
}

// resultProperties place a finding in its definition. The region gives only the line of its name.
type resultProperties struct {
	Severity records.Severity `json:"severity"`
	SHA256   records.Hash     `json:"sha256,omitzero"`
	Path     string           `json:"path"`
	InKey    bool             `json:"inKey,omitzero"`
	Start    int              `json:"start"`
	End      int              `json:"end"`
	Excerpt  string           `json:"excerpt"`
}

type location struct {
	Physical physicalLocation  `json:"physicalLocation"`
	Logical  []logicalLocation `json:"logicalLocations,omitempty"`
}

type physicalLocation struct {
	Artifact artifactLocation `json:"artifactLocation"`
	Region   region           `json:"region"`
}

type region struct {
	StartLine int `json:"startLine"`
}

type logicalLocation struct {
	Name      string       `json:"name,omitzero"`
	Qualified string       `json:"fullyQualifiedName"`
	Kind      records.Kind `json:"kind"`
}
