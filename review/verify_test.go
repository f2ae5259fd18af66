package review_test

import (
	"bytes"
	"database/sql"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mcpadmit/records"
	"mcpadmit/review"
	"mcpadmit/review/internal/exchange"
)

func (s site) backup() string {
	path := filepath.Join(s.t.TempDir(), "copy.db")
	if err := s.Backup(s.t.Context(), path); err != nil {
		s.t.Fatal(err)
	}
	return path
}

// copyAlteredBy first drops the triggers that keep a copy's tables append-only, as anyone could.
func (s site) copyAlteredBy(statement string) string {
	path := s.backup()
	db := got(sql.Open("sqlite", path))
	defer func() { _ = db.Close() }()
	var drops string
	if err := db.QueryRow(`SELECT group_concat('DROP TRIGGER ' || name || ';', '') FROM sqlite_schema WHERE type = 'trigger'`).Scan(&drops); err != nil {
		s.t.Fatal(err)
	}
	got(db.Exec(drops + statement))
	return path
}

func TestVerifyNamesWhatSQLAltered(t *testing.T) {
	home := newCompany(t).trustingSite()
	generations(home)
	got(home.Revoke("docs", "Ended."))
	intact := got(review.Verify(review.Options{Path: home.Path()}, review.Verifying{}))
	if !intact.OK || len(intact.Records) != 3 || intact.Records[0].Verification != records.Verified || intact.Head != got(home.Log("", 1))[0].Hash {
		t.Fatalf("the intact database gives %+v", intact)
	}
	for statement, words := range map[string]string{
		`UPDATE standings SET body = json_remove(body, '$.revocation')`:           "standings for docs",
		`UPDATE standings SET body = replace(body, 'owner@', 'other@')`:           "the sign-off by other@example.com",
		`UPDATE terms SET body = replace(body, 'Search the wiki', 'Anything')`:    "the terms were altered",
		`UPDATE blobs SET body = CAST(replace(body, 'Third.', 'Other.') AS BLOB)`: "the text of search in record",
		`UPDATE standings SET body = 'x'`:                                         "standings for docs",
		`UPDATE signers SET body = 'x'`:                                           "the row of signers",
		`UPDATE log SET actor = 'other@example.com' WHERE seq = 2`:                "log entry 2 (add docs) was altered",
		`DELETE FROM terms`: "was removed",
		`INSERT INTO consents VALUES ('docs', 'key', '{}')`:                        "added outside mcpadmit",
		`UPDATE servers SET body = replace(body, 'docs.example', 'other.example')`: "servers for docs was altered",
	} {
		verified, err := review.Verify(review.Options{Path: home.copyAlteredBy(statement)}, review.Verifying{})
		if err != nil || verified.OK || !strings.Contains(strings.Join(verified.Problems, "\n"), words) {
			t.Errorf("%s gives %q, %v; want %q", statement, verified.Problems, err, words)
		}
	}
}

func TestVerifyHoldsTheChainToAHead(t *testing.T) {
	home := newCompany(t).newSite()
	home.draft("docs")
	earlier := home.backup()
	home.approve("docs")
	headOf := func(path string) string {
		return string(got(review.Verify(review.Options{Path: path}, review.Verifying{})).Head)
	}
	if !got(review.Verify(review.Options{Path: home.Path()}, review.Verifying{Head: headOf(earlier)})).OK {
		t.Error("a chain that has grown fails")
	}
	if got(review.Verify(review.Options{Path: earlier}, review.Verifying{Head: headOf(home.Path())})).OK {
		t.Error("a database that was put back to an earlier state passes")
	}
}

const keptFolder = "../testdata/v1"

func TestVerifyPassesNoFileThatApprovesNothing(t *testing.T) {
	s := newCompany(t).trustingSite()
	s.draft("docs")
	s.signForSecurity("docs")
	halfSigned := got(s.Export([]string{"docs"}, review.Exporting{Draft: true})).Body
	for words, file := range map[string][]byte{"holds no record": got(s.Export(nil, review.Exporting{})).Body, "owner has not signed": halfSigned} {
		verified := got(review.Verify(review.Options{Path: s.Path()}, review.Verifying{Path: s.write(file), SignersFile: s.signersFile}))
		if verified.OK || !strings.Contains(verified.Problems[0], words) {
			t.Errorf("the problems are %q, want %q", verified.Problems, words)
		}
	}
}

func kept(name string) string { return filepath.Join(keptFolder, name) }

// Files that version 1 wrote must stay usable for ever.
func TestFilesOfVersion1(t *testing.T) {
	company := newCompany(t)
	company.now = got(exchange.ParseReply(got(os.ReadFile(kept("wiki.reply.json"))))).At
	home := company.open(company.write(got(os.ReadFile(kept("mcpadmit.db")))))
	for _, path := range []string{"", kept("docs.record.json"), kept("wiki.request.json"), kept("wiki.reply.json")} {
		verified := got(review.Verify(review.Options{Path: home.Path()}, review.Verifying{Path: path, SignersFile: kept("allowed_signers")}))
		if !verified.OK || verified.Records[0].Verification != records.Verified {
			t.Errorf("%q gives %+v", path, verified)
		}
	}
	request := got(review.OpenRequest(kept("wiki.request.json")))
	home.mustTake(kept("wiki.reply.json"))
	if c := home.hasStatus("wiki", records.StatusApproved); c.Record.Digest != request.Record().Digest || len(request.Summary().Lines) == 0 {
		t.Error("the reply approved other terms than the request's")
	}

	away := company.newSite()
	got(away.ImportFile(kept("docs.record.json"), review.Importing{SignersFile: kept("allowed_signers")}))
	for _, s := range []site{home, away} {
		if !bytes.Equal(s.exported("docs", "record"), got(os.ReadFile(kept("docs.record.json")))) {
			t.Error("the record no longer exports to the same bytes")
		}
		checked := got(s.Check(t.Context(), "docs", review.Checking{Files: []string{company.write(toolsSaying("Changed."))}}))
		if len(checked.Changes) != 1 || checked.Changes[0].Kind != records.DescriptionChanged {
			t.Errorf("the check gives %+v", checked)
		}
	}
}
