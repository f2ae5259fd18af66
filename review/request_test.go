package review_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"mcpadmit/records"
	"mcpadmit/review"
	"mcpadmit/review/internal/exchange"
)

func (s site) request(name string) *review.Request {
	return got(review.OpenRequest(s.overwrite(filepath.Join(s.t.TempDir(), name+".request.json"), s.exported(name, "request"))))
}

func (s site) reply(name string, decision records.Decision) string {
	return got(s.request(name).Decide(ownerAddress, review.Signing{Decision: decision, Note: "A reason.", KeyPath: s.ownerKey})).ReplyPath
}

func TestOwnerGetsAKeyOnlyWhenTheyAnswer(t *testing.T) {
	data := t.TempDir()
	t.Setenv("XDG_DATA_HOME", data)
	home := newCompany(t).trustingSite()
	home.draft("docs")
	home.signForSecurity("docs")
	request := home.request("docs")
	if !strings.Contains(request.SecurityTrust(), got(home.Signers())[1].Fingerprint) || filepath.Base(request.ReplyPath()) != "docs.reply.json" {
		t.Errorf("the request says %q, and replies to %s", request.SecurityTrust(), request.ReplyPath())
	}
	for _, refused := range []struct {
		by, words string
		signing   review.Signing
		kind      error
	}{
		{"Security@example.com", "different person", review.Signing{}, records.ErrRefused},
		{ownerAddress, "different keys", review.Signing{KeyPath: home.securityKey}, records.ErrRefused},
		{ownerAddress, "not the request", review.Signing{Seen: "other"}, records.ErrRefused},
		{ownerAddress, "needs a reason", review.Signing{Decision: records.DecisionDecline}, records.ErrInvalid},
		{ownerAddress, "only the domain owner", review.Signing{Role: records.RoleSecurity}, records.ErrInvalid},
		{"", "nobody is named", review.Signing{}, records.ErrInvalid},
	} {
		_, err := request.Decide(refused.by, refused.signing)
		failsWith(t, err, refused.kind, refused.words)
	}
	if _, err := os.Stat(request.ReplyPath()); err == nil || len(got(os.ReadDir(data))) > 0 {
		t.Fatal("a refusal left a reply or a key")
	}
	first, second := got(request.Decide(ownerAddress, review.Signing{})), got(request.Decide(ownerAddress, review.Signing{}))
	if !first.KeyCreated || second.KeyCreated || first.Fingerprint != second.Fingerprint || first.PublicKeyPath != filepath.Join(data, "mcpadmit", "signing-key.pub") {
		t.Errorf("the answers are %+v and %+v", first, second)
	}
}

func TestExpiredRequestIsRefused(t *testing.T) {
	company := newCompany(t)
	company.now = time.Now().AddDate(-1, 0, 0)
	home := company.newSite()
	home.draft("docs")
	home.signForSecurity("docs")
	_, err := home.request("docs").Decide(ownerAddress, review.Signing{KeyPath: company.ownerKey})
	failsWith(t, err, records.ErrRefused, "ended on")
}

func TestReplies(t *testing.T) {
	company := newCompany(t)
	company.now = time.Now() // The owner's machine has the real clock.
	home := company.trustingSite()
	home.draft("docs")
	home.signForSecurity("docs")
	approval, changes := home.reply("docs", records.DecisionApprove), home.reply("docs", records.DecisionChanges)

	home.refuses(company.write(replacedIn(changes, "changes-requested", "approve")), "altered")
	own := got(exchange.ParseReply(got(os.ReadFile(approval))))
	own.By, own.Signature = securityAddress, ""
	home.refuses(company.write(got(own.Encode())), "different person")

	home.mustTake(changes)
	if asked := home.hasStatus("docs", records.StatusDraft).Review.ChangesAsked; asked.Reason != "A reason." {
		t.Errorf("the changes asked for are %+v", asked)
	}
	home.unchangedBy(func() { home.mustTake(changes) })
	home.refuses(approval, "waits for no domain owner")

	got(home.Sign("docs", review.Signing{Role: records.RoleSecurity, KeyPath: company.securityKey}))
	beforeEdit := home.reply("docs", records.DecisionApprove)
	home.signForSecurity("docs", func(sheet *review.Worksheet) { sheet.Purpose = "Another purpose" })
	home.refuses(beforeEdit, "the terms of docs are now")

	beforeResigning := home.reply("docs", records.DecisionApprove)
	company.now = company.now.Add(time.Second)
	got(home.Sign("docs", review.Signing{Role: records.RoleSecurity, KeyPath: company.securityKey}))
	home.refuses(beforeResigning, "stale")

	approval = home.reply("docs", records.DecisionApprove)
	got(home.SetPolicy("require-signatures", "true"))
	got(home.RemoveSigner(ownerAddress))
	home.refuses(approval, "require-signatures")
	got(home.ImportFile(approval, review.Importing{SignersFile: company.signersFile}))
	if c := home.hasStatus("docs", records.StatusApproved); c.Record.Approvals[1].Verification != records.Verified {
		t.Errorf("the sign-off is %+v", c.Record.Approvals[1])
	}
	got(home.Revoke("docs", "Ended."))
	home.unchangedBy(func() { home.mustTake(approval) })

	home.draft("wiki")
	home.signForSecurity("wiki")
	got(home.ImportFile(home.reply("wiki", records.DecisionDecline), review.Importing{SignersFile: company.signersFile}))
	home.hasStatus("wiki", records.StatusRejected)
}
