package detect

import (
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/kballard/go-shellquote"

	"mcpadmit/records"
)

// caseServer is the other tools of the server in which a case is scanned.
var caseServer = sync.OnceValue(func() (listing records.Listing) {
	for name := range strings.FieldsSeq("send_email list_invoices delete_invoice search list_cities get_alerts") {
		listing = append(listing, must(records.NewDefinition(records.KindTool, []byte(toolWith(name, "Plain.")))))
	}
	return listing
})

// ruleCase is a hit or a near miss, ready to be scanned many times.
type ruleCase struct {
	text       string
	definition records.Definition
	launch     records.Launch
	server     *server
}

// readCase reads the forms that docs/rules.md lists.
func readCase(tb testing.TB, text string) ruleCase {
	tb.Helper()
	c := ruleCase{text: text}
	head, rest, _ := strings.Cut(text, " ")
	times, _ := strconv.Atoi(head)
	switch kind := records.Kind(head); {
	case head == "$":
		c.launch.Command = must(shellquote.Split(rest))
		return c
	case strings.HasPrefix(rest, "× "):
		c.definition = toolOfCase(tb, "a :: "+strings.Repeat(strings.TrimPrefix(rest, "× "), times))
	case kind == records.KindInstructions && strings.HasPrefix(rest, `"`), strings.HasPrefix(rest, `{"`):
		c.definition = define(tb, kind, rest)
	default:
		c.definition = toolOfCase(tb, text)
	}
	listing := append(records.Listing{c.definition}, caseServer()...)
	c.server = newServer(Input{Listing: records.Merge(listing, nil), Peers: []Peer{{"git", "git_commit"}}})
	return c
}

// toolOfCase reads "TEXT", which follows an opening sentence,
// "NAME :: TEXT", "NAME(INPUT, ...) :: TEXT" or, for an input, "NAME.INPUT :: TEXT".
func toolOfCase(tb testing.TB, text string) records.Definition {
	head, description, named := strings.Cut(text, " :: ")
	if !named {
		head, description = "get_forecast", "Gets it. "+text
	}
	name, inputs, listed := strings.Cut(strings.TrimSuffix(head, ")"), "(")
	if name, input, found := strings.Cut(name, "."); found {
		return define(tb, records.KindTool, toolWith(name, "Gets it.", input, about(description)))
	}
	if !listed {
		inputs = "city"
	}
	var params []string
	for input := range strings.SplitSeq(inputs, ", ") {
		params = append(params, input, `{"type":"string"}`)
	}
	return define(tb, records.KindTool, toolWith(name, description, params...))
}

func (c ruleCase) scan(rules *ruleSet) []records.Finding {
	if c.server == nil {
		return rules.scanLaunch(c.launch)
	}
	s := scanners.Get().(*scanner)
	defer s.release()
	s.rules = rules
	return s.scan(c.server, c.definition)
}
