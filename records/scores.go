package records

import "time"

// ScoreInput is all that the three scores are computed from. Any part may be absent.
type ScoreInput struct {
	Grade   *GradeInput   `json:"grade,omitzero"`
	Index   *IndexInput   `json:"index,omitzero"`
	Gateway *GatewayInput `json:"gateway,omitzero"`
}

// Scores are the headline results as they stood at one time, each with its input.
type Scores struct {
	At      time.Time     `json:"at"`
	Grade   *GradeScore   `json:"grade,omitzero"`
	Index   *IndexScore   `json:"index,omitzero"`
	Gateway *GatewayScore `json:"gateway,omitzero"`
}

// GradeInput says which MCPGrade checks fired. One that is in none of the lists is clear.
type GradeInput struct {
	Algorithm     string    `json:"algorithm"`
	Fired         []CheckID `json:"fired"`
	NotAssessed   []CheckID `json:"notAssessed,omitempty"`
	NotApplicable []CheckID `json:"notApplicable,omitempty"`
	// Dismissed are the fired checks all of whose findings were ruled false positives.
	Dismissed []CheckID `json:"dismissed,omitempty"`
	// Reach is auth-gated or unreachable when the tools could not be listed.
	Reach Reach `json:"reach,omitzero"`
}

// Grade is an MCPGrade result. A verdict of untrusted or unreachable has no score or band.
type Grade struct {
	Score       *int   `json:"score,omitzero"`
	Band        string `json:"band,omitzero"`
	Verdict     Reach  `json:"verdict,omitzero"`
	Algorithm   string `json:"algorithm"`
	NotAssessed int    `json:"notAssessed"`
}

// GradeScore is a grade with its input.
type GradeScore struct {
	Grade    `json:",inline"`
	Reviewed Grade      `json:"reviewed"`
	Input    GradeInput `json:"input"`
}

// Cohort is the group within which index scores compare.
type Cohort string

// The cohorts.
const (
	CohortHosted  Cohort = "hosted"
	CohortPackage Cohort = "package"
	CohortBridge  Cohort = "bridge"
)

// CatchAll says whether a server has a generic code, shell, SQL, dispatch or request tool.
type CatchAll string

// The states of the catch-all flag.
const (
	CatchAllPresent CatchAll = "present"
	CatchAllAbsent  CatchAll = "absent"
	CatchAllUnknown CatchAll = "unknown"
)

// IndexInput is the evidence for the Durin MCP Security Index.
type IndexInput struct {
	Edition    string        `json:"edition,omitzero"`
	Cohort     Cohort        `json:"cohort"`
	HasPackage bool          `json:"hasPackage"`
	Evidence   []Observation `json:"evidence"`
	Incidents  []Incident    `json:"incidents,omitempty"`
	// CatchAll is what the inventory shows.
	CatchAll CatchAll `json:"catchAll,omitzero"`
}

// IndexScore is an index result with its input.
type IndexScore struct {
	Score            int        `json:"score"`
	ApplicablePoints int        `json:"applicablePoints"`
	Confidence       string     `json:"confidence"`
	Edition          string     `json:"edition"`
	Input            IndexInput `json:"input"`
}

// GatewayInput is an MCPSEC assessment of an enforcement point.
type GatewayInput struct {
	Gateway string `json:"gateway,omitzero"`
	// Version is MCPSEC's, and "" for 1.0.0.
	Version string   `json:"version,omitzero"`
	Attacks []Attack `json:"attacks,omitempty"`
	// Properties maps P1 to P10 to percentages. They count only without Attacks.
	Properties map[string]float64 `json:"properties,omitempty"`
	// ReportedScore is the harness's own overall figure.
	ReportedScore *float64 `json:"overall_score,omitzero"`
	// Availability is the share of legitimate requests that the harness saw let through.
	Availability *float64 `json:"availability_score,omitzero"`
}

// Attack is the result of one MCPSEC test.
type Attack struct {
	ID     string `json:"attack_id"`
	Passed bool   `json:"passed"`
}

// GatewayScore is an MCPSEC result with its input.
type GatewayScore struct {
	Score  float64      `json:"score"`
	Tier   int          `json:"tier"`
	Method string       `json:"method"`
	Input  GatewayInput `json:"input"`
}
