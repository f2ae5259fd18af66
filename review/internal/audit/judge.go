package audit

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"mcpadmit/collect/clientconfig"
	"mcpadmit/records"
	"mcpadmit/records/store"
	"mcpadmit/review/internal/admission"
	"mcpadmit/review/internal/ledger"
	"mcpadmit/review/internal/lists"
)

const notImported = "it is not in the database"

// JudgeAlone reads client configurations, and judges the entries that need no database.
// A gate entry may run program, which can be "", as well as this one.
func JudgeAlone(paths []string, signers []records.Signer, program string) (Report, error) {
	found, err := readConfigured(paths, program)
	for i, server := range found.Servers {
		if server.Gated && server.entry().Gate.Record != "" {
			found.Servers[i].judge(verdict{reason: server.whyNotRecordFile(signers, nil, time.Now())})
		}
	}
	return found, err
}

// verdict passes an entry unless it has a reason. Uncompared lists the values that could not be compared.
type verdict struct {
	reason     string
	uncompared []string
}

func (v verdict) isCertainPass() bool { return v.reason == "" && len(v.uncompared) == 0 }

func (s *Server) judge(v verdict) {
	s.Approved, s.Reason = v.reason == "", v.reason
	if s.Approved {
		s.Uncompared = v.uncompared
	}
}

// JudgeConfigured compares each server with the records themselves, never the queue's summaries.
func JudgeConfigured(l *ledger.Ledger, tx *store.Tx, servers []Server, alsoTrusted []records.Signer) error {
	signers := ledger.TrustedSigners(tx, alsoTrusted)
	nameConfigured(servers, loadRegister(tx))
	for i := range servers {
		server := &servers[i]
		if server.Gated {
			_, server.Known = store.Servers.Get(tx, server.Name, "")
			server.judge(verdict{reason: whyNotGate(l, tx, *server, signers)})
		} else if err := judgeDirect(l, tx, server); err != nil {
			return err
		}
	}
	return nil
}

func judgeDirect(l *ledger.Ledger, tx *store.Tx, server *Server) error {
	if !server.Known {
		if namesake, exists := store.Servers.Get(tx, server.entry().Server.Name, ""); exists {
			server.Reason = fmt.Sprintf("%s, where %s has another launch or other values", notImported, namesake.Name)
		}
		return nil
	}
	c, err := l.Load(tx, server.Name)
	if err != nil {
		return err
	}
	server.judge(verdictOn(c, *server))
	// One launch can be registered twice, and approved under either name.
	for _, name := range server.others {
		if server.Approved {
			break
		}
		if review, _ := store.Reviews.Get(tx, name, ""); review.InForce == "" {
			continue
		}
		if c, err = l.Load(tx, name); err != nil {
			return err
		}
		if other := verdictOn(c, *server); other.isCertainPass() {
			server.Name = name
			server.judge(other)
		}
	}
	return nil
}

// verdictOn judges each entry alone, since entries of one server can differ in credential and filter.
func verdictOn(c *admission.Case, server Server) (all verdict) {
	if c.Status() != records.StatusApproved {
		return verdict{reason: hasStatus(c.Status())}
	}
	for _, entry := range server.entries {
		one := verdictOnEntry(*c.Record, entry)
		if one.reason != "" {
			return one
		}
		all.uncompared = lists.Union(all.uncompared, one.uncompared)
	}
	all.reason = whyNotSettings(*c.Record, server)
	return all
}

// verdictOnEntry judges an entry in the admitted context that it is most like.
func verdictOnEntry(record records.Record, entry clientconfig.Entry) verdict {
	v, fewest := verdict{reason: "its record admits another launch or context"}, math.MaxInt
	for _, admitted := range record.Snapshots {
		admitted.Credential.Label = admitted.Label
		if !clientconfig.Same(record.Launch.For(admitted.Credential), entry.Server.Launch) {
			continue
		}
		doubts := entry.Doubts(record.Launch, admitted.Credential)
		// Of contexts that are as like it, the entry could be any, so it must pass in each.
		if len(doubts) < fewest || len(doubts) == fewest && v.reason == "" {
			v, fewest = verdictInContext(record, admitted, entry, doubts), len(doubts)
		}
	}
	return v
}

func verdictInContext(record records.Record, admitted records.AdmittedContext, entry clientconfig.Entry, doubts []clientconfig.Doubt) verdict {
	v := verdict{uncompared: textsOf(doubts)}
	point, _ := record.Enforcement.Profile()
	reached := slices.DeleteFunc(slices.Clone(admitted.ExcludedTools), func(tool string) bool { return entry.Hides(tool, point.Point) })
	if point.Point == records.PointGCPIAM {
		reached = nil // The server's own side stops them, whatever the entry says.
	}
	// These stop a tool by settings that may not have been read.
	heldElsewhere := point.Point == records.PointClaudeCode || point.Point == records.PointOther
	hasRule := point.Point == records.PointClaudeCode || point.Point == records.PointCopilot
	switch differing := slices.IndexFunc(doubts, func(doubt clientconfig.Doubt) bool { return doubt.Differs }); {
	case point.Point == records.PointGate:
		v.reason = "its record is enforced by the gate, and this entry reaches it directly; " +
			"use the entry of `mcpadmit export --format gate`"
	case hasRule && !entry.Matches(record.Launch):
		v.reason = "the client's rule matches word for word, and would block this entry; write it as " + record.Launch.String()
	case differing >= 0:
		v.reason = "its record does not admit " + doubts[differing].Text
	case len(doubts) > 0 && (len(record.LeftOutContexts) > 0 || admission.IsYes(record.Answers.VariesByContext)):
		v.reason = "its approval depends on the context, and this is not known to be that of an admitted one: " + doubts[0].Text
	case record.NeedsReviewedText():
		v.reason = "it is approved only where poisoned text is kept from the model, and this entry reaches it directly"
	case len(reached) > 0 && !heldElsewhere:
		v.reason = "this entry reaches it directly, with tools that its record leaves out: " + strings.Join(reached, ", ")
	case len(admitted.ExcludedText) > 0 || len(record.Rewrites) > 0:
		v.reason = "its record leaves out or rewrites text, and this entry reaches it directly"
	case len(reached) > 0:
		v.uncompared = append(v.uncompared, fmt.Sprintf("the tools that %s must stop: %s", point.Title, strings.Join(reached, ", ")))
	}
	return v
}

func whyNotSettings(record records.Record, server Server) string {
	known := record.ExecutionContext.ClientSettings
	// The gemini export has to write this setting, beside each entry's list of tools. Its policy undoes it.
	if point := record.Enforcement.Point; (point == records.PointGemini || point == records.PointGate) &&
		!slices.ContainsFunc(server.entries, func(entry clientconfig.Entry) bool {
			return slices.Contains(entry.Server.ClientSettings, clientconfig.AllowedSetting) && !entry.Hides("", records.PointGemini)
		}) {
		known = lists.Union(known, []string{clientconfig.AllowedSetting})
	}
	if unseen := missingFrom(known, server.clientSettings()); len(unseen) > 0 {
		return "its record does not have these client settings: " + strings.Join(unseen, " ")
	}
	return ""
}

func hasStatus(status records.Status) string { return fmt.Sprintf("its status is %s", status) }
