package npm

import (
	"cmp"
	"context"
	"net/url"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json"

	"mcpadmit/collect/evidence/internal/fetch"
	"mcpadmit/records"
)

// account is the _npmUser of a release: an object, or in old releases "name <address>".
type account struct {
	Name    string `json:"name"`
	Trusted struct {
		ID string `json:"id"`
	} `json:"trustedPublisher"`
}

func (a *account) UnmarshalJSON(value []byte) error {
	type object account
	if json.Unmarshal(value, &a.Name) != nil {
		_ = json.Unmarshal(value, (*object)(a))
	}
	a.Name, _, _ = strings.Cut(a.Name, " <")
	return nil
}

func (a account) String() string {
	if a.Trusted.ID != "" {
		return a.Name + " (trusted publishing from " + a.Trusted.ID + ")"
	}
	return a.Name
}

// Publication says who published a release. An attestation that cannot be read leaves its fields empty.
func (p *Package) Publication(ctx context.Context, version string) (records.Publication, error) {
	all, version, found, err := p.find(ctx, version)
	if err != nil {
		return records.Publication{}, err
	}
	publication := records.Publication{
		Version: version, Publisher: found.Publisher.String(), PublishedAt: all.Time[version].Time,
		Repository: repositoryName(string(found.Repository)), Attestation: records.AttestationPresent,
	}
	if found.Dist.attested() {
		publication.BuiltFrom, publication.Workflow = p.build(ctx, version, found.Dist.Attestations.URL)
	} else {
		publication.Attestation = all.whyUnattested(version)
	}
	return publication, nil
}

// whyUnattested takes any signature as the sign of a registry that passes attestations on.
func (d document) whyUnattested(version string) records.Attestation {
	reason := records.AttestationNotOffered
	for other, raw := range d.Versions {
		var found struct {
			Dist dist `json:"dist"`
		}
		_ = json.Unmarshal(raw, &found)
		if found.Dist.attested() && d.Time[other].Before(d.Time[version].Time) {
			return records.AttestationStopped
		}
		if found.Dist.attested() || len(found.Dist.Signatures) > 0 {
			reason = records.AttestationNone
		}
	}
	return reason
}

// statement has the fields of SLSA provenance 1 and 0.2 that say where a release was built.
type statement struct {
	Predicate struct {
		Definition struct {
			Parameters struct {
				Workflow struct {
					Repository string `json:"repository"`
					Path       string `json:"path"`
				} `json:"workflow"`
			} `json:"externalParameters"`
		} `json:"buildDefinition"`
		Invocation struct {
			Source struct {
				URI        string `json:"uri"`
				EntryPoint string `json:"entryPoint"`
			} `json:"configSource"`
		} `json:"invocation"`
	} `json:"predicate"`
}

// build asks our own registry for the attestation's path, whichever host the release names, as npm does.
func (p *Package) build(ctx context.Context, version, named string) (repository, workflow string) {
	base := strings.TrimRight(p.Base, "/")
	address := fetch.Join(base, "-", "npm", "v1", "attestations", p.Name+"@"+version)
	if strings.HasPrefix(named, base+"/") {
		address = named
	} else if parsed, err := url.Parse(named); err == nil && parsed.Host != "" {
		address = base + parsed.EscapedPath()
	}
	reply, _ := fetch.JSON[struct {
		Attestations []struct {
			Bundle struct {
				Envelope struct {
					Payload []byte `json:"payload"`
				} `json:"dsseEnvelope"`
			} `json:"bundle"`
		} `json:"attestations"`
	}](ctx, p.Client, fetch.Request{URL: address})
	for _, attestation := range reply.Attestations {
		read, _ := fetch.Decode[statement](address, attestation.Bundle.Envelope.Payload)
		current, older := read.Predicate.Definition.Parameters.Workflow, read.Predicate.Invocation.Source
		source, _, _ := strings.Cut(older.URI, "@")
		repository = cmp.Or(repository, current.Repository, source)
		workflow = cmp.Or(workflow, current.Path, older.EntryPoint)
	}
	return repositoryName(repository), workflow
}

var (
	repositoryParts = regexp.MustCompile(`^(?:[a-z+]+://)?(?:[^/@]*@)?([^/:]+)[/:]([^?#]*?)(?:\.git)?/?(?:[?#].*)?$`)
	shorthandHosts  = map[string]string{"github": "github.com", "gitlab": "gitlab.com", "bitbucket": "bitbucket.org"}
)

// repositoryName gives one spelling, HOST/PATH, to the many that package.json allows.
func repositoryName(address string) string {
	address = strings.ToLower(strings.TrimSpace(address))
	if !strings.Contains(address, ":") && strings.Count(address, "/") == 1 {
		address = "github:" + address
	}
	parts := repositoryParts.FindStringSubmatch(address)
	if parts == nil {
		return address
	}
	return cmp.Or(shorthandHosts[parts[1]], parts[1]) + "/" + parts[2]
}
