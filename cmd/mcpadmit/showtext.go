package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mcpadmit/records"
	"mcpadmit/records/safe"
	"mcpadmit/review"
	"mcpadmit/scoring/readfirst"
)

type contextText struct {
	Label       string               `json:"label"`
	Definitions []records.Definition `json:"definitions"`
}

func (a *app) showText(c *review.Case, label string) error {
	contexts := slices.DeleteFunc(slices.Clone(c.Contexts), func(context review.ContextReview) bool {
		return context.Snapshot == nil || label != "" && context.Label != label
	})
	if len(contexts) == 0 {
		return records.Invalidf("%s has no snapshot of context %s; take one with `mcpadmit capture`", c.Server.Name, cmp.Or(label, records.DefaultContext))
	}
	texts := make([]contextText, len(contexts))
	for i, context := range contexts {
		texts[i] = contextText{context.Label, context.Snapshot.Listing}
	}
	return result(a, struct {
		Name     string                 `json:"name"`
		Contexts []contextText          `json:"contexts"`
		Findings []records.RuledFinding `json:"findings"`
	}{c.Server.Name, texts, c.Findings}, func(p *printer) {
		p.heading("%s. %s.", c.Server.Name, countFindings(unruled(c.Findings)))
		for _, finding := range c.Findings {
			if finding.SHA256 == "" {
				printFinding(p, "  ", finding)
			}
		}
		for _, context := range contexts {
			pinned := context.Snapshot.Listing.Pinned()
			printReadFirst(p, readfirst.Few(readfirst.Of(pinned), len(pinned)))
			for i, text := range context.Texts {
				p.section("%s (%d of %d in context %s)", text.Label(), i+1, len(context.Texts), context.Label)
				printText(p, text)
			}
		}
	})
}

// printText puts a bar before every line that the server wrote, so that none can pass for ours.
func printText(p *printer, text review.Text) {
	p.line("  sha256 %s", text.SHA256)
	if state := textState(text); state != "" {
		p.hanging(tonePlain, "  ", "  ", state)
	}
	fields := text.Fields()
	// Later lines of a value are indented further than a field's path.
	const first, later = "  | ", "  |   "
	for i, field := range fields {
		value := field.Text
		switch empty := field.End == i+1; {
		case field.Type == records.FieldString:
			value = `"` + value + `"`
		case field.Type == records.FieldObject && empty:
			value = "{}"
		case field.Type == records.FieldArray && empty:
			value = "[]"
		case field.Type != records.FieldLiteral:
			continue
		}
		if i > 0 {
			value = safe.Line(fields.Path(i)) + ": " + value
		}
		p.hanging(tonePlain, first, later, value)
	}
	if text.Rewrite != nil {
		p.hanging(toneGood, "  served as: ", "    ", *text.Rewrite)
	}
	for _, finding := range text.Findings {
		printFinding(p, "  ", finding)
	}
}

func textState(text review.Text) string {
	var parts []string
	add := func(applies bool, part string) {
		if applies {
			parts = append(parts, part)
		}
	}
	add(text.Unread(), "unread")
	add(text.Read, "read")
	add(!text.Pinned(), "not pinned")
	add(text.Excluded, "left out")
	add(text.Effect != "", "effect: "+string(text.Effect))
	add(text.Hidden > 0, records.Count(text.Hidden, "hidden character"))
	add(len(text.AbsentIn) > 0, "absent in "+join(text.AbsentIn))
	add(len(text.DiffersIn) > 0, "differs in "+join(text.DiffersIn))
	add(text.HeaderProblem != "", "HTTP clients must drop it: "+safe.Line(text.HeaderProblem))
	return strings.Join(parts, "; ")
}

// saveReplies writes each result inside a JSON-RPC reply, which is what the admission guide's
// script reads. On stdout, hidden characters are escaped, which changes no hash.
func (a *app) saveReplies(w *review.Workbench, name, label, folder string) error {
	replies, err := w.Replies(name, label)
	if err != nil {
		return err
	}
	if entries, _ := os.ReadDir(folder); folder != "-" && len(entries) > 0 {
		return records.Invalidf("%s is not empty, and its files would be taken for more pages; name a new folder", folder)
	}
	var paths []string
	pages := map[records.Method]int{}
	for i, reply := range replies {
		document := fmt.Appendf(nil, "{\"jsonrpc\":\"2.0\",\"id\":%d,\"result\":%s}\n", i+1, reply.Result)
		if folder == "-" {
			// Outside strings, where alone they can be raw, these two are only spacing.
			a.out.put(string(safe.JSON([]byte(strings.NewReplacer("\r", "", "\t", " ").Replace(string(document))))))
			continue
		}
		pages[reply.Method]++
		path := filepath.Join(folder, fmt.Sprintf("%s-%04d.json", strings.ReplaceAll(string(reply.Method), "/", "-"), pages[reply.Method]))
		if err := os.MkdirAll(folder, 0o755); err != nil {
			return fmt.Errorf("%w; name a folder that you can write", err)
		}
		if err := review.WriteFile(path, document); err != nil {
			return err
		}
		paths = append(paths, path)
	}
	if folder == "-" {
		return nil
	}
	return result(a, struct {
		Files []string `json:"files"`
	}{paths}, func(p *printer) {
		for _, path := range paths {
			p.line("%s", path)
		}
	})
}
