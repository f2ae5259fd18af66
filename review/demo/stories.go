package demo

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"time"

	"mcpadmit/collect/sample"
	"mcpadmit/records"
	"mcpadmit/review"
)

const (
	day = 24 * time.Hour

	// The names of the two remote samples that have a record.
	billing      = "billing"
	meetingNotes = "meeting-notes"

	// sampleGateway is named so that nobody takes its results for a measurement.
	sampleGateway = "sample-data"
)

// stage plays each sample's history, oldest first, and ends in the present.
func (d *Demo) stage(ctx context.Context, program string) error {
	var notes *sample.Server
	for _, event := range []struct {
		ago  time.Duration
		play func() error
	}{
		{34 * day, func() (err error) { notes, err = d.approveMeetingNotes(ctx); return err }},
		{2 * day, func() error { return d.approveBilling(ctx) }},
		{day, func() error { return d.signHelpdesk(ctx) }},
		{day / 2, func() error { return d.approveMail(ctx) }},
		{0, func() error { return d.upgradeMail(ctx) }},
		{0, func() error { return d.captureHandbook(ctx, program) }},
		{0, func() error { return d.captureWeather(ctx) }},
		{0, func() error { return d.captureCRM(ctx) }},
		{0, func() error { return d.pullRug(ctx, notes) }},
	} {
		d.ago = event.ago
		if err := event.play(); err != nil {
			return err
		}
	}
	return nil
}

// captureHandbook is the clean sample. Whoever runs the demo has already chosen to run this program.
func (d *Demo) captureHandbook(ctx context.Context, program string) error {
	server := records.Server{
		Name: "handbook", Operator: "Platform team", Category: "Content & Knowledge Management",
		Submitter: "platform@example.com", Launch: records.Launch{Command: []string{program, LocalArgument}},
	}
	if _, err := d.Workbench.Add(server); err != nil {
		return err
	}
	_, err := d.Workbench.Capture(ctx, server.Name, review.Capture{})
	if asked, needsConsent := errors.AsType[*review.ConsentError](err); needsConsent {
		if err = d.Workbench.Agree(asked); err == nil {
			_, err = d.Workbench.Capture(ctx, server.Name, review.Capture{})
		}
	}
	return err
}

// captureWeather is the poisoned sample.
func (d *Demo) captureWeather(ctx context.Context) error {
	_, err := d.captureRemote(ctx, bareSite, records.Server{
		Name: "weather", Operator: "Example Forecasts", Category: "Search & Research", Submitter: "logistics@example.com",
	})
	return err
}

// captureCRM is the sample whose list varies by role.
func (d *Demo) captureCRM(ctx context.Context) error {
	_, err := d.captureRemote(ctx, bareSite, records.Server{
		Name: "crm", Operator: "Sales operations", Category: "Sales & CRM", Submitter: "sales@example.com",
	}, "admin", "sales")
	return err
}

// signHelpdesk is the sample that waits for its domain owner.
func (d *Demo) signHelpdesk(ctx context.Context) error {
	server := records.Server{Name: "helpdesk", Operator: "Support engineering", Category: "Customer Support", Submitter: "support@example.com"}
	if _, err := d.captureRemote(ctx, bareSite, server); err != nil {
		return err
	}
	return d.signForSecurity(server.Name, terms{
		purpose: "Let the support assistant look up tickets and draft replies", enforcement: records.Enforcement{Point: records.PointGate},
		credential: "A service account with the agent role", data: []string{"support tickets", "customer contact details"},
		leftOut: []string{"purge_ticket"},
	})
}

// approveBilling is the hosted sample, with collected evidence and an assessed gateway.
func (d *Demo) approveBilling(ctx context.Context) error {
	if _, err := d.captureRemote(ctx, vendorSite, records.Server{
		Name: billing, Operator: "Example Billing", Category: "Finance & Payments", Submitter: "finance@example.com",
	}, "finance"); err != nil {
		return err
	}
	if _, err := d.Workbench.Edit(billing, func(server *records.Server) error {
		server.Docs = []string{strings.TrimSuffix(server.Launch.URL, endpointPath) + docsPath}
		return nil
	}); err != nil {
		return err
	}
	if _, _, err := d.Workbench.Collect(ctx, billing, review.Collecting{}); err != nil {
		return err
	}
	if _, err := d.Workbench.AssessGateway(sampleGateway, gatewayResults, ""); err != nil {
		return err
	}
	return d.approve(billing, terms{
		purpose: "Answer invoice questions and prepare refunds",
		enforcement: records.Enforcement{
			Point: records.PointOther, Pins: records.PinsDefinitions, Gateway: sampleGateway,
			Description: "An imaginary gateway; its MCPSEC results are sample data",
		},
		credential: "OAuth, scopes invoices.read, invoices.send and refunds.request", data: []string{"invoices", "payments"},
	})
}

// approveMeetingNotes uses an allowlist, which pins no text, so a later change reaches agents.
func (d *Demo) approveMeetingNotes(ctx context.Context) (*sample.Server, error) {
	running, err := d.captureRemote(ctx, bareSite, records.Server{
		Name: meetingNotes, Operator: "Example Notes", Category: "Productivity & Collaboration", Submitter: "operations@example.com",
	})
	if err != nil {
		return nil, err
	}
	return running, d.approve(meetingNotes, terms{
		purpose: "Summarize meetings and follow up their action items", enforcement: records.Enforcement{Point: records.PointClaudeCode},
		credential: "Each user's own account", data: []string{"meeting transcripts"},
	})
}

// pullRug changes the approved sample, and leaves it to a check of every record to notice.
func (d *Demo) pullRug(ctx context.Context, notes *sample.Server) error {
	changed, err := readSpec(meetingNotes + "-changed")
	if err != nil {
		return err
	}
	notes.Replace(changed)
	checks, err := d.Workbench.CheckAll(ctx, []string{billing, meetingNotes}, review.Checking{}, nil)
	for _, checked := range checks {
		err = errors.Join(err, checked.Err)
	}
	return err
}

// captureRemote starts a sample, registers it, and captures it in each role, or else with no credential.
func (d *Demo) captureRemote(ctx context.Context, site func(http.Handler) http.Handler, server records.Server, roles ...string) (*sample.Server, error) {
	running, err := newSample(server.Name)
	if err != nil {
		return nil, err
	}
	if server.Launch, err = d.host(site(running)); err != nil {
		return nil, err
	}
	for _, role := range roles {
		variable := "MCPADMIT_DEMO_" + strings.ToUpper(role)
		if err := os.Setenv(variable, "demo-token-"+role); err != nil {
			return nil, err
		}
		d.onClose(func() error { return os.Unsetenv(variable) })
		review.SetContext(&server, records.Context{Label: role, BearerEnv: variable})
	}
	if len(roles) == 0 {
		review.SetContext(&server, records.Context{Label: records.DefaultContext})
	}
	if _, err := d.Workbench.Add(server); err != nil {
		return nil, err
	}
	for _, as := range server.Contexts {
		if _, err := d.Workbench.Capture(ctx, server.Name, review.Capture{Context: as}); err != nil {
			return nil, fmt.Errorf("%s: %w", server.Name, err)
		}
	}
	return running, nil
}
