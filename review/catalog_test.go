package review_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"mcpadmit/collect/sample"
	"mcpadmit/records"
	"mcpadmit/review"
)

// catalogOf is a server's tools as a gateway lists them, beside another server's.
func catalogOf(spec sample.Spec) sample.Spec {
	catalog := specOf(tool("mail___send", "Sends a message."))
	for _, definition := range spec.Tools {
		catalog.Tools = append(catalog.Tools, records.RawJSON(strings.Replace(string(definition), `"name":"`, `"name":"docs___`, 1)))
	}
	return catalog
}

func (s site) admitBehindGateway(point records.Point) (server, gateway *hosted) {
	server, gateway = s.admitHosted("docs", wikiSpec, enforcedBy(point)), host(s.t, catalogOf(wikiSpec))
	s.edit("docs", func(server *records.Server) { server.Catalog.Listing = gateway.url })
	return server, gateway
}

func (s site) gatewayIs(checked review.Checked, state review.GatewayState, exposed bool) {
	s.t.Helper()
	if checked.Gateway != state || checked.Exposed != exposed {
		s.t.Fatalf("got %+v, want the gateway %s and exposed: %t", checked, state, exposed)
	}
}

func TestServerDriftIsToldFromAChangedCatalog(t *testing.T) {
	s := newCompany(t).newSite()
	server, gateway := s.admitBehindGateway(records.PointAgentCoreDefault)
	s.gatewayIs(s.checkFinds("docs", records.CheckUnchanged), review.GatewayApproved, false)
	gateway.breakDown()
	s.gatewayIs(s.checkFinds("docs", records.CheckFailed), review.GatewayUnknown, false)
	gateway.front.Store(nil)

	server.Replace(driftSpec)
	s.gatewayIs(s.checkFinds("docs", records.CheckChanged, records.DescriptionChanged), review.GatewayHolding, false)
	gateway.Replace(catalogOf(driftSpec))
	s.gatewayIs(s.checkFinds("docs", records.CheckChanged, records.DescriptionChanged, records.CatalogChanged), review.GatewayChanged, true)

	gateway.Replace(catalogOf(wikiSpec))
	s.checkFinds("docs", records.CheckChanged, records.DescriptionChanged)
	if kept := got(s.Difference("docs", "", "", review.VersionGateway)).Changes; len(kept) != 1 || kept[0].Tool != "search" {
		t.Errorf("the kept catalog differs by %+v", kept)
	}
	s.verifies()

	s.approve("docs", enforcedBy(records.PointAgentCoreDefault))
	s.gatewayIs(s.checkFinds("docs", records.CheckUnchanged), review.GatewayBehind, false)
}

func TestAGatewayThatListsLivePassesDriftOn(t *testing.T) {
	s := newCompany(t).newSite()
	server, gateway := s.admitBehindGateway(records.PointAgentCoreDynamic)
	server.Replace(driftSpec)
	gateway.Replace(catalogOf(driftSpec))
	s.gatewayIs(s.checkFinds("docs", records.CheckChanged, records.DescriptionChanged), review.GatewayPassing, true)
}

func TestAWrongPrefixIsNoTrigger(t *testing.T) {
	s := newCompany(t).newSite()
	server, _ := s.admitBehindGateway(records.PointAgentCoreDefault)
	wrong := review.Checking{Catalog: records.Catalog{Prefix: "wiki___"}}
	_, err := s.Check(t.Context(), "docs", wrong)
	failsWith(t, err, records.ErrInvalid, "--gateway-prefix")
	s.hasTriggers("docs")

	server.Replace(driftSpec)
	failsWith(t, got(s.Check(t.Context(), "docs", wrong)).Err, records.ErrInvalid, "--gateway-prefix")
	s.hasTriggers("docs", records.DescriptionChanged)
}

func TestASavedTargetIsReconciled(t *testing.T) {
	schema := func(spec sample.Spec) string {
		return fmt.Sprintf(`,"mcpToolSchema":{"inlinePayload":%q}`, got(records.EncodeLine(spec.Tools)))
	}
	for name, test := range map[string]struct {
		point         records.Point
		path, more    string
		synced        time.Duration
		rolledOut     bool
		wantInChanges string
	}{
		"as approved":           {point: records.PointAgentCoreDefault, synced: -time.Hour},
		"another endpoint":      {point: records.PointAgentCoreDefault, path: "/v2", wantInChanges: "endpoint"},
		"listing live":          {point: records.PointAgentCoreDefault, more: `,"listingMode":"DYNAMIC"`, wantInChanges: "DYNAMIC"},
		"synchronized later":    {point: records.PointAgentCoreDefault, synced: time.Hour, wantInChanges: "after the approval"},
		"by the rollout":        {point: records.PointAgentCoreDefault, synced: time.Hour, rolledOut: true},
		"after the rollout":     {point: records.PointAgentCoreDefault, synced: 3 * time.Hour, rolledOut: true, wantInChanges: "after the last rollout step"},
		"the approved schema":   {point: records.PointAgentCoreStatic, more: schema(wikiSpec)},
		"another schema":        {point: records.PointAgentCoreStatic, more: schema(driftSpec), wantInChanges: "description"},
		"the schema taken away": {point: records.PointAgentCoreStatic, wantInChanges: "static schema"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newCompany(t).newSite()
			server := s.admitHosted("docs", wikiSpec, enforcedBy(test.point))
			target := s.write(fmt.Appendf(nil, `{"name":"docs","status":"READY","lastSynchronizedAt":%q,
				"targetConfiguration":{"mcp":{"mcpServer":{"endpoint":%q%s}}}}`, s.Now().Add(test.synced).Format(time.RFC3339), server.url+test.path, test.more))
			if s.now = s.now.Add(2 * time.Hour); test.rolledOut {
				got(s.RollOut("docs", records.RolloutStep{Stage: records.StageStaging, ProbationUntil: s.now.AddDate(0, 0, 14)}))
			}
			s.edit("docs", func(server *records.Server) { server.Catalog.Target = target })
			if test.wantInChanges == "" {
				s.gatewayIs(s.checkFinds("docs", records.CheckUnchanged), review.GatewayApproved, false)
			} else if detail := s.checkFinds("docs", records.CheckChanged, records.CatalogChanged).Changes[0].Detail; !strings.Contains(detail, test.wantInChanges) {
				t.Errorf("the change is %q", detail)
			}
		})
	}
}
