// Package oci reads a container image from a registry of the OCI Distribution Specification.
package oci

import (
	"cmp"
	"context"
	"crypto/sha512"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"mcpadmit/collect/evidence/internal/fetch"
	"mcpadmit/collect/evidence/internal/release"
	"mcpadmit/records"
)

const manifestTypes = "application/vnd.oci.image.index.v1+json, application/vnd.oci.image.manifest.v1+json, " +
	"application/vnd.docker.distribution.manifest.list.v2+json, application/vnd.docker.distribution.manifest.v2+json"

// Locate splits an image's name into its registry's base URL and its repository, as Docker does.
func Locate(name string) (base, repository string) {
	host, repository, found := strings.Cut(name, "/")
	if !found || !strings.ContainsAny(host, ".:") && host != "localhost" {
		host, repository = "docker.io", name
	}
	if host == "docker.io" || host == "index.docker.io" {
		host = "registry-1.docker.io"
		if !strings.Contains(repository, "/") {
			repository = "library/" + repository
		}
	}
	if records.IsLoopback((&url.URL{Host: host}).Hostname()) {
		return "http://" + host, repository
	}
	return "https://" + host, repository
}

// Image is a release.Source.
type Image struct {
	Client           fetch.Client
	Base, Repository string

	// token is the anonymous one that the registry hands to anybody.
	token string
}

type descriptor struct {
	Digest       string            `json:"digest"`
	ArtifactType string            `json:"artifactType"`
	Annotations  map[string]string `json:"annotations"`
	Platform     struct {
		OS string `json:"os"`
	} `json:"platform"`
}

func (d descriptor) attests() bool {
	return d.Annotations["vnd.docker.reference.type"] == "attestation-manifest" ||
		strings.Contains(d.ArtifactType, "in-toto") || strings.Contains(d.ArtifactType, "sigstore") || strings.Contains(d.ArtifactType, "signature")
}

// document holds the fields of an index, a manifest and an image's configuration.
type document struct {
	Manifests []descriptor `json:"manifests"`
	Config    struct {
		Digest string            `json:"digest"`
		Labels map[string]string `json:"Labels"`
	} `json:"config"`
}

func (i *Image) url(kind, reference string) string {
	return fetch.Join(i.Base, slices.Concat([]string{"v2"}, strings.Split(i.Repository, "/"), []string{kind, reference})...)
}

// get gives the digest of the bytes that arrived, which must be the ones that were asked for and announced.
func (i *Image) get(ctx context.Context, kind, reference string) (found document, digest string, err error) {
	reply, err := i.request(ctx, i.url(kind, reference))
	if err != nil {
		return found, "", err
	}
	if found, err = fetch.Decode[document](i.url(kind, reference), reply.Body); err != nil || kind == "referrers" {
		return found, "", err
	}
	digests := []string{"sha256:" + string(records.HashOf(reply.Body)), fmt.Sprintf("sha512:%x", sha512.Sum512(reply.Body))}
	for _, claimed := range []string{reference, reply.Header.Get("Docker-Content-Digest")} {
		if strings.Contains(claimed, ":") && !slices.Contains(digests, claimed) {
			return found, "", fmt.Errorf("%s sent content that does not have the digest %s", i.url(kind, reference), claimed)
		}
	}
	return found, digests[0], nil
}

func (i *Image) request(ctx context.Context, address string) (fetch.Reply, error) {
	header := fetch.Accept(manifestTypes)
	if i.token != "" {
		header.Set("Authorization", "Bearer "+i.token)
	}
	reply, err := i.Client.Do(ctx, fetch.Request{URL: address, Header: header})
	refusal, refused := errors.AsType[*fetch.StatusError](err)
	if !refused || refusal.Status != http.StatusUnauthorized || i.token != "" {
		return reply, err
	}
	challenges, _ := oauthex.ParseWWWAuthenticate(refusal.Header.Values("WWW-Authenticate"))
	at := slices.IndexFunc(challenges, func(c oauthex.Challenge) bool { return c.Scheme == "bearer" })
	if at < 0 {
		return reply, err
	}
	if i.token, err = i.anonymousToken(ctx, challenges[at].Params); err != nil {
		return reply, err
	}
	return i.request(ctx, address)
}

func (i *Image) anonymousToken(ctx context.Context, challenge map[string]string) (string, error) {
	query := url.Values{"service": {challenge["service"]}, "scope": {cmp.Or(challenge["scope"], "repository:"+i.Repository+":pull")}}
	grant, err := fetch.JSON[struct {
		Token       string `json:"token"`
		AccessToken string `json:"access_token"`
	}](ctx, i.Client, fetch.Request{URL: challenge["realm"] + "?" + query.Encode()})
	token := cmp.Or(grant.Token, grant.AccessToken)
	if err == nil && token == "" {
		err = fetch.Malformed(challenge["realm"], "it holds no token")
	}
	return token, err
}

// Release describes the image of a tag or digest.
func (i *Image) Release(ctx context.Context, version string) (release.Details, error) {
	version = cmp.Or(version, "latest")
	top, digest, err := i.get(ctx, "manifests", version)
	if err != nil {
		return release.Details{}, err
	}
	details := release.Details{URL: i.url("manifests", version), Scripts: "pulling an image runs nothing"}
	if len(top.Manifests) == 0 && top.Config.Digest == "" {
		return details, fetch.Malformed(details.URL, "it is no image manifest")
	}
	details.Version, details.Digest = version, digest
	labels, err := i.labels(ctx, top)
	details.Repository, details.ServerNamesErr = labels["org.opencontainers.image.source"], err
	if name := labels["io.modelcontextprotocol.server.name"]; name != "" {
		details.ServerNames = []string{name}
	}
	if details.Provenance = slices.ContainsFunc(top.Manifests, descriptor.attests); !details.Provenance {
		referrers, _, err := i.get(ctx, "referrers", digest)
		// Where a registry lacks that route, publishers keep the same list under a tag.
		if fetch.Absent(err) {
			referrers, _, err = i.get(ctx, "manifests", strings.Replace(digest, ":", "-", 1))
		}
		details.Provenance = slices.ContainsFunc(referrers.Manifests, descriptor.attests)
		if !fetch.Absent(err) {
			details.ProvenanceErr = err
		}
	}
	return details, nil
}

func (i *Image) labels(ctx context.Context, manifest document) (labels map[string]string, err error) {
	if at := slices.IndexFunc(manifest.Manifests, func(d descriptor) bool { return d.Platform.OS != "unknown" }); at >= 0 {
		if manifest, _, err = i.get(ctx, "manifests", manifest.Manifests[at].Digest); err != nil {
			return nil, err
		}
	}
	configuration, _, err := i.get(ctx, "blobs", manifest.Config.Digest)
	if err != nil {
		return nil, err
	}
	return configuration.Config.Labels, nil
}

// Published is always zero: an image's only date is its builder's claim.
func (*Image) Published(context.Context, string) (time.Time, error) { return time.Time{}, nil }
