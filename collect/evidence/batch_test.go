package evidence

import (
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"mcpadmit/records"
)

func TestAdvisoriesOfAWholeTree(t *testing.T) {
	tree := []records.Package{{Ecosystem: records.EcosystemOCI, Name: "acme/docs", Version: "1.0.0"}}
	for i := range 1200 {
		tree = append(tree, records.Package{Ecosystem: records.EcosystemNPM, Name: fmt.Sprint("p", i), Version: "1.0.0"})
	}
	docs := records.Package{Ecosystem: records.EcosystemNPM, Name: "@acme/docs", Version: "1.0.0"}
	tree = append(tree, docs)
	flaw := advisory("GHSA-1", disclosed, fixedIn110, `"summary":"A flaw",`)
	describe := func(found [][]records.Advisory) (text string) {
		for i, advisories := range found {
			for _, a := range advisories {
				text += fmt.Sprintf("%s %s %q %t;", tree[i].Name, a.ID, a.Summary, a.Malware)
			}
		}
		return text
	}

	w := newWorld(t)
	w.config.OSV = "http://osv.example.com"
	w.routes["osv.example.com/v1/vulns/GHSA-1"] = sendJSON(flaw)
	w.routes["osv.example.com/v1/querybatch"] = func(reply http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		results := strings.Split(string(body), `"package"`)[1:]
		if len(results) > 1000 {
			reply.WriteHeader(http.StatusBadRequest)
		}
		for i, query := range results {
			results[i] = either(strings.Contains(query, docs.Name), `{"vulns":[{"id":"MAL-1"},{"id":"GHSA-1"}]}`, `{}`)
		}
		fmt.Fprintf(reply, `{"results":[%s]}`, strings.Join(results, ","))
	}
	// The malware's own record cannot be read, and it is kept all the same.
	found, err := AdvisoriesOf(t.Context(), w.config, tree)
	if got := describe(found); got != `@acme/docs GHSA-1 "A flaw" false;@acme/docs MAL-1 "" true;` || err == nil {
		t.Errorf("from the API: %s (%v)", got, err)
	}

	w.routes["osv.example.com/v1/querybatch"] = sendJSON(`{}`)
	if _, err := AdvisoriesOf(t.Context(), w.config, tree); err == nil {
		t.Error("a reply with no results passed for no advisory")
	}

	w.config.OSVFiles = []string{filepath.Join(t.TempDir(), "all.json")}
	writeFile(t, w.config.OSVFiles[0], "["+flaw+","+advisory("GHSA-2", disclosed, `{"introduced":"2.0.0"}`, "")+"]")
	found, err = AdvisoriesOf(t.Context(), w.config, tree)
	if got := describe(found); got != `@acme/docs GHSA-1 "A flaw" false;` || err != nil {
		t.Errorf("from files: %s (%v)", got, err)
	}
}
