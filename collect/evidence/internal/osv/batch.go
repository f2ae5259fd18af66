package osv

import (
	"context"
	"net/http"

	"github.com/go-json-experiment/json"

	"mcpadmit/collect/evidence/internal/fetch"
)

// BatchSize is the most releases that the API takes in one request.
const BatchSize = 1000

// Release is one version of a package.
type Release struct {
	Subject Subject
	Version string
}

// QueryBatch gives, for each release, the advisories that affect it. They hold only their ids.
func QueryBatch(ctx context.Context, client fetch.Client, base string, releases []Release) ([][]Record, error) {
	type query struct {
		Package packageName `json:"package"`
		Version string      `json:"version"`
	}
	queries := make([]query, len(releases))
	for i, release := range releases {
		queries[i] = query{release.Subject.packageName, release.Version}
	}
	address := fetch.Join(base, "v1", "querybatch")
	reply, err := post[struct {
		Results []page `json:"results"`
	}](ctx, client, address, map[string][]query{"queries": queries})
	if err != nil {
		return nil, err
	}
	if len(reply.Results) != len(releases) {
		return nil, fetch.Malformed(address, "it does not answer every query")
	}
	found := make([][]Record, len(releases))
	for i, result := range reply.Results {
		found[i] = result.Records
		if result.Token != "" && err == nil {
			var all []Record
			all, err = Query(ctx, client, base, releases[i].Subject)
			found[i] = append(all, found[i]...)
		}
	}
	return found, err
}

// Get reads one advisory.
func Get(ctx context.Context, client fetch.Client, base, id string) (Record, error) {
	address := fetch.Join(base, "v1", "vulns", id)
	record, err := fetch.JSON[Record](ctx, client, fetch.Request{URL: address})
	if err == nil && record.ID != id {
		err = fetch.Malformed(address, "it is another advisory")
	}
	return record, err
}

func post[Reply, Query any](ctx context.Context, client fetch.Client, address string, query Query) (Reply, error) {
	body, err := json.Marshal(query)
	if err != nil {
		var none Reply
		return none, err
	}
	return fetch.JSON[Reply](ctx, client, fetch.Request{
		Method: http.MethodPost, URL: address, Body: body, Limit: 32 << 20,
		Header: http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json"}},
	})
}
