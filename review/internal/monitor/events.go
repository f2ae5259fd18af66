package monitor

import (
	"time"

	"mcpadmit/records"
)

// EventKind names something that a monitor did or saw.
type EventKind string

// The events. docs/monitoring.md says when each comes.
const (
	EventStarted          EventKind = "started"
	EventStopped          EventKind = "stopped"
	EventChecked          EventKind = "checked"
	EventFailed           EventKind = "failed"
	EventRecovered        EventKind = "recovered"
	EventTriggered        EventKind = "triggered"
	EventNotice           EventKind = "notice"
	EventExpiring         EventKind = "expiring"
	EventExpired          EventKind = "expired"
	EventApproved         EventKind = "approved"
	EventRevoked          EventKind = "revoked"
	EventAdvisoriesFailed EventKind = "advisories-failed"
	EventWebhookFailed    EventKind = "webhook-failed"
	EventError            EventKind = "error"
)

// Event is one line of a monitor's log. Changes, Error and Notes can hold server text.
type Event struct {
	At       time.Time           `json:"at"`
	Kind     EventKind           `json:"event"`
	Server   string              `json:"server,omitzero"`
	Status   records.Status      `json:"status,omitzero"`
	Result   records.CheckResult `json:"result,omitzero"`
	Changes  []records.Change    `json:"changes,omitempty"`
	Exposed  bool                `json:"exposed,omitzero"`
	Unstable bool                `json:"unstable,omitzero"`
	Gateway  GatewayState        `json:"gateway,omitzero"`
	Error    string              `json:"error,omitzero"`
	// Failures counts the failed checks in a row.
	Failures  int       `json:"failures,omitzero"`
	ExpiresAt time.Time `json:"expiresAt,omitzero"`
	Notes     []string  `json:"notes,omitempty"`
	Notices   []Notice  `json:"notices,omitempty"`
	// Servers is how many records there are to follow at the start.
	Servers *int `json:"servers,omitzero"`
}

// checkEvent leaves the changes to the one event that announces them.
func checkEvent(checked CheckResult, earlierFailures int) Event {
	event := Event{
		Kind: EventChecked, Server: checked.Name, Status: checked.Status, Result: checked.Result, Exposed: checked.Exposed,
		Unstable: checked.Unstable, Gateway: checked.Gateway, Error: checked.Error, Notes: checked.Notes, Notices: checked.Notices,
	}
	if checked.Err != nil {
		event.Kind, event.Failures = EventFailed, earlierFailures+1
	} else if earlierFailures > 0 {
		event.Kind = EventRecovered
	}
	return event
}
