package review

import (
	"context"
	"io"

	"mcpadmit/collect/file"
	"mcpadmit/records"
	"mcpadmit/review/internal/admission"
	"mcpadmit/review/internal/audit"
	"mcpadmit/review/internal/authority"
	"mcpadmit/review/internal/files"
	"mcpadmit/review/internal/ledger"
	"mcpadmit/review/internal/live"
	"mcpadmit/review/internal/monitor"
	"mcpadmit/review/internal/scan"
	"mcpadmit/review/internal/trust"
)

// The names below are defined in internal packages, where their fields are documented.

//nolint:revive // Each alias has the documentation of its type.
type (
	BlockedError     = admission.BlockedError
	Blocker          = admission.Blocker
	BlockerCode      = admission.BlockerCode
	Case             = admission.Case
	Choice           = admission.Choice
	Comparison       = admission.Comparison
	ContextOverview  = admission.ContextOverview
	ContextReview    = admission.ContextReview
	Detail           = admission.Detail
	Fact             = admission.Fact
	Input            = admission.Input
	InputID          = admission.InputID
	Option           = admission.Option
	Overview         = admission.Overview
	Progress         = admission.Progress
	Question         = admission.Question
	Row              = admission.Row
	Side             = admission.Side
	Text             = admission.Text
	Urgency          = admission.Urgency
	Version          = admission.Version
	Worksheet        = admission.Worksheet
	WorksheetContext = admission.WorksheetContext
	WorksheetRewrite = admission.WorksheetRewrite

	Configured       = audit.Report
	ConfiguredServer = audit.Server

	Gating = authority.Options

	Registered = ledger.Registered

	Collecting   = live.CollectOptions
	ConsentError = live.ConsentError
	Dialing      = live.Dialing

	Checked      = monitor.CheckResult
	Checking     = monitor.CheckOptions
	Event        = monitor.Event
	EventKind    = monitor.EventKind
	GatewayState = monitor.GatewayState
	Watching     = monitor.WatchOptions

	Hashed     = scan.Hashes
	HashedTool = scan.HashedTool
	Scanned    = scan.Result
	Threshold  = scan.Threshold

	Signing = trust.Signing
)

// The blocker codes.
const (
	BlockerCannotServe       = admission.BlockerCannotServe
	BlockerConfirmed         = admission.BlockerConfirmed
	BlockerExpiry            = admission.BlockerExpiry
	BlockerMissingInput      = admission.BlockerMissingInput
	BlockerNoContext         = admission.BlockerNoContext
	BlockerNoLiveCapture     = admission.BlockerNoLiveCapture
	BlockerNoSnapshot        = admission.BlockerNoSnapshot
	BlockerNoSourceReview    = admission.BlockerNoSourceReview
	BlockerNotEnforced       = admission.BlockerNotEnforced
	BlockerNotNarrowed       = admission.BlockerNotNarrowed
	BlockerOtherLaunch       = admission.BlockerOtherLaunch
	BlockerPublicCache       = admission.BlockerPublicCache
	BlockerRejected          = admission.BlockerRejected
	BlockerSecurityNotSigned = admission.BlockerSecurityNotSigned
	BlockerStaleSnapshot     = admission.BlockerStaleSnapshot
	BlockerSubmittedHash     = admission.BlockerSubmittedHash
	BlockerUnacknowledged    = admission.BlockerUnacknowledged
	BlockerUnanswered        = admission.BlockerUnanswered
	BlockerUnpinnedCommand   = admission.BlockerUnpinnedCommand
	BlockerUnread            = admission.BlockerUnread
	BlockerUnsettled         = admission.BlockerUnsettled
	BlockerWrongAnswer       = admission.BlockerWrongAnswer
)

// The inputs.
const (
	InputComponent       = admission.InputComponent
	InputDownstream      = admission.InputDownstream
	InputEgress          = admission.InputEgress
	InputExpiry          = admission.InputExpiry
	InputGateway         = admission.InputGateway
	InputLaunch          = admission.InputLaunch
	InputLiveCaptureGap  = admission.InputLiveCaptureGap
	InputMonitor         = admission.InputMonitor
	InputNotes           = admission.InputNotes
	InputOperator        = admission.InputOperator
	InputOutbound        = admission.InputOutbound
	InputPackageDigest   = admission.InputPackageDigest
	InputPaths           = admission.InputPaths
	InputPins            = admission.InputPins
	InputPoint           = admission.InputPoint
	InputPurpose         = admission.InputPurpose
	InputRefreshRole     = admission.InputRefreshRole
	InputResources       = admission.InputResources
	InputSampling        = admission.InputSampling
	InputSandbox         = admission.InputSandbox
	InputSourceReview    = admission.InputSourceReview
	InputSourceReviewGap = admission.InputSourceReviewGap
)

// The sections of the queue.
const (
	UrgencyAdmission = admission.UrgencyAdmission
	UrgencyApproved  = admission.UrgencyApproved
	UrgencyClosed    = admission.UrgencyClosed
	UrgencyExpiring  = admission.UrgencyExpiring
	UrgencyExposed   = admission.UrgencyExposed
	UrgencyReReview  = admission.UrgencyReReview
	UrgencyUnknown   = admission.UrgencyUnknown
	UrgencyWaiting   = admission.UrgencyWaiting
)

// The versions of a listing that have a name.
const (
	VersionApproved = admission.VersionApproved
	VersionGateway  = admission.VersionGateway
	VersionLive     = admission.VersionLive
)

// The events of a monitor.
const (
	EventAdvisoriesFailed = monitor.EventAdvisoriesFailed
	EventApproved         = monitor.EventApproved
	EventChecked          = monitor.EventChecked
	EventError            = monitor.EventError
	EventExpired          = monitor.EventExpired
	EventExpiring         = monitor.EventExpiring
	EventFailed           = monitor.EventFailed
	EventNotice           = monitor.EventNotice
	EventRecovered        = monitor.EventRecovered
	EventRevoked          = monitor.EventRevoked
	EventStarted          = monitor.EventStarted
	EventStopped          = monitor.EventStopped
	EventTriggered        = monitor.EventTriggered
	EventWebhookFailed    = monitor.EventWebhookFailed
)

// The states of a gateway's catalog.
const (
	GatewayApproved = monitor.GatewayApproved
	GatewayBehind   = monitor.GatewayBehind
	GatewayChanged  = monitor.GatewayChanged
	GatewayHolding  = monitor.GatewayHolding
	GatewayPassing  = monitor.GatewayPassing
	GatewayUnknown  = monitor.GatewayUnknown
)

// The thresholds that are neither a class nor a severity.
const (
	ThresholdAny  = scan.ThresholdAny
	ThresholdNone = scan.ThresholdNone
)

// HashFiles hashes the one listing that the paths hold.
func HashFiles(label string, paths []string, stdin io.Reader) (Hashed, error) {
	return scan.HashFiles(label, paths, stdin)
}

// InDescription reports whether a finding lies in the one field that a rewrite replaces.
func InDescription(finding records.Finding) bool { return admission.InDescription(finding) }

// IsOpen reports whether a finding still waits for the reviewer.
func IsOpen(finding records.RuledFinding) bool { return admission.IsOpen(finding) }

// ReadDocument is ReadFile for what is open already.
func ReadDocument(name string, from io.Reader) ([]byte, error) {
	return file.ReadFrom(name, from, file.Records)
}

// ReadFile reads a file that a person named, up to the limit of any document.
func ReadFile(path string) ([]byte, error) { return files.Read(path) }

// ScanFiles scans the one listing that the paths hold, and names it after the first.
func ScanFiles(paths []string, stdin io.Reader) (Scanned, error) { return scan.Files(paths, stdin) }

// ScanLines scans a census, which has one server on each line, on every core.
func ScanLines(ctx context.Context, census io.Reader, report func(Scanned) error) error {
	return scan.Lines(ctx, census, report)
}

// SetContext adds an authorization context to a server, or replaces the one with its label.
func SetContext(server *records.Server, context records.Context) {
	admission.SetContext(server, context)
}

// SettledByCheck reports whether one verdict acknowledges every hit of the finding's check.
func SettledByCheck(finding records.Finding) bool { return admission.SettledByCheck(finding) }

// Thresholds lists every threshold.
func Thresholds() (all []Threshold) { return scan.Thresholds() }

// WriteFile replaces a file in one step, so that no reader meets half of it.
func WriteFile(path string, body []byte) error { return files.Write(path, body) }
