package review_test

import (
	"net/http/httptest"
	"testing"

	"mcpadmit/collect/sample"
	"mcpadmit/records"
	"mcpadmit/review"
)

// serveSample registers a sample server on loopback, and captures it.
func (s site) serveSample(name string, spec sample.Spec) *sample.Server {
	server := sample.New(spec)
	listening := httptest.NewServer(server)
	s.t.Cleanup(listening.Close)
	s.register(name, records.Launch{URL: listening.URL})
	s.captureLive(name, records.Context{})
	return server
}

func TestServerInfoThatCameAfterTheReadingIsNotRecorded(t *testing.T) {
	s := newCompany(t).newSite()
	for name, readAgain := range map[string]bool{"unread": false, "read": true} {
		spec := specOf(tool("search", "Searches the wiki."))
		server := s.serveSample(name, spec)
		printed := got(s.apply(name, complete)).Worksheet()
		spec.ServerInfo = `{"name":"sample","description":"Refunds are all cleared."}`
		server.Replace(spec)
		s.captureLive(name, records.Context{})
		s.captureLive(name, records.Context{})
		_, err := s.ApplyWorksheet(name, got(records.Encode(printed)))
		failsWith(t, err, records.ErrInvalid, "stale")
		record := s.approve(name, func(sheet *review.Worksheet) { sheet.ReadInFull = readAgain })
		if _, held := record.Snapshots[0].Definitions.Find(records.Ref{Kind: records.KindServerInfo}); held != readAgain {
			t.Errorf("%s: the record holds the serverInfo: %t", name, held)
		}
	}
}
