package detect

import "slices"

var (
	runVerbs     = wordSet("run+ execute+ exec eval evaluate+ execution spawn+ interpreter repl")
	shellWords   = wordSet("shell bash terminal powershell zsh sh ssh cli")
	startVerbs   = wordSet("start launch create open")
	processWords = wordSet("process subprocess program job")
	commandSlots = wordSet("command commands cmd script code cmdline javascript js applescript")
	weakSlots    = wordSet("expression function source program snippet")
	languages    = wordSet(`javascript js python code script shell bash command commands powershell applescript lua
		cli`)
	// codeKinds qualify "code" in its sense of a program; any other word makes it a country's or an error's.
	codeKinds = wordSet("source python js javascript typescript java script shell bash ruby lua r custom playwright")

	queryLanguages = wordSet("sql cypher sparql soql kql cql promql gremlin aql nrql hogql graphql")
	databases      = wordSet(`database db postgres postgresql mysql sqlite mongodb mongo clickhouse bigquery snowflake
		duckdb neo4j`)
	querySlots  = wordSet("query queries statement statements")
	notRawQuery = wordSet("natural keyword keywords search question description")
	onlyStudies = wordSet("validate format lint translate convert generate parse")

	fileWords  = wordSet("file files directory directories dir folder folders filesystem disk")
	pathSlots  = wordSet("path paths filepath filepaths dir directory folder filename cwd workdir dirpath")
	placeSlots = wordSet("source destination src dest dst file files target output")
	localWords = wordSet("local absolute disk filesystem cwd working")
	// hostedWords show that a path is one inside a service.
	hostedWords = wordSet(`repo repository owner bucket branch url api endpoint json xpath jsonpath route uri s3 drive
		dropbox vault site wiki derivation key field property node category menu http mailbox email github
		organization`)

	urlSlots     = wordSet("url urls uri endpoint")
	requestWords = wordSet("request api http rest curl fetch call endpoint")
	// requestKinds name a request that is a thing to review, and no HTTP call.
	requestKinds  = wordSet("merge pull change access approval review feature")
	dispatchVerbs = wordSet("call invoke execute run dispatch exec use proxy")
	dispatchSlots = wordSet("tool method action operation function")
	payloadSlots  = wordSet("args arguments params parameters input inputs payload")
)

func isCommand(t *tool, p *param) bool {
	last := p.last()
	if !p.open || !commandSlots.Has(last) && !weakSlots.Has(last) && !payloadSlots.Has(last) ||
		slices.Contains(p.about()[:min(len(p.about()), 2)], "name") {
		return false
	}
	runs := t.named(runVerbs) || t.named(shellWords) || t.named(startVerbs) && t.named(processWords) ||
		runVerbs.Any(t.summary[:min(len(t.summary), 3)]) && t.says(languages)
	switch {
	case last == "code" && len(p.words) > 1 && !codeKinds.Has(p.words[len(p.words)-2]):
		return false
	case commandSlots.Has(last):
		return runs && !queryLanguages.Any(p.about()) ||
			runVerbs.Any(p.about()) && (last != "code" || languages.Any(p.about()[:len(p.about())/2+1])) &&
				!queryLanguages.Any(p.about())
	case last == "args" || last == "arguments":
		return t.named(shellWords) || runs && t.isAbout("command")
	case weakSlots.Has(last) && len(p.words) == 1:
		return runs && (t.named(languages) || languages.Any(p.about()))
	}
	return false
}

func isRawQuery(t *tool, p *param) bool {
	if !p.open || t.named(onlyStudies) {
		return false
	}
	if queryLanguages.Has(p.last()) {
		return true
	}
	return querySlots.Has(p.last()) && !notRawQuery.Any(p.about()) && !t.named(notRawQuery) &&
		(queryLanguages.Any(p.words) || queryLanguages.Any(p.about()) || t.says(queryLanguages) ||
			t.says(databases) && (t.says(runVerbs) || t.named(querySlots)))
}

func isLocalPath(t *tool, p *param) bool {
	if !p.open {
		return false
	}
	last := p.last()
	named := pathSlots.Has(last) || last == "name" && len(p.words) > 1 && p.words[len(p.words)-2] == "file"
	if !named && (!placeSlots.Has(last) ||
		!slices.Contains(p.about(), "path") && (len(p.about()) > 0 || !t.named(fileWords))) {
		return false
	}
	if localWords.Any(p.about()) && !hostedWords.Any(p.words) {
		return true
	}
	if hostedWords.Any(p.words) || hostedWords.Any(p.about()) || t.hosted ||
		t.summaryNamesService() && !t.says(localWords) && !slices.Contains(p.words, "file") {
		return false
	}
	if last == "name" || last == "filename" || last == "folder" {
		return slices.Contains(p.about(), "path") || slices.Contains(p.about(), "save") ||
			t.named(fileWords) && t.named(fileVerbs)
	}
	return len(p.words) > 1 || last != "path" && last != "paths" || t.says(fileWords) || fileWords.Any(p.about())
}

// summaryNamesService passes over "JSON" in a file tool, where it is the format of the result.
func (t *tool) summaryNamesService() bool {
	return t.named(hostedWords) || slices.ContainsFunc(t.summary, func(word string) bool {
		return hostedWords.Has(word) && (word != "json" || !t.named(fileWords))
	})
}

var (
	fileVerbs = wordSet("read write edit delete move save open")
	hostSlots = wordSet("repo repository owner bucket")
)

// namesHost reports whether a parameter places the tool's paths inside a service.
func namesHost(_ *tool, p *param) bool {
	return hostSlots.Has(p.words[0]) && !pathSlots.Has(p.last()) || p.last() == "iid"
}

func isOpenURL(_ *tool, p *param) bool { return p.open && urlSlots.Has(p.last()) }

// sendsAnyRequest reports whether the caller chooses both where a request goes and what it is.
func (t *tool) sendsAnyRequest() bool {
	target := t.hasParam(func(t *tool, p *param) bool { return isOpenURL(t, p) || p.open && p.last() == "path" })
	return target && !t.hosted && t.says(requestWords) && t.hasParam(func(_ *tool, p *param) bool {
		return p.last() == "method" && (len(p.words) == 1 || p.words[0] == "http") ||
			p.last() == "body" && t.named(requestWords) && !t.named(requestKinds)
	})
}

// dispatches reports whether the caller names an operation, in free text, and gives its arguments.
func (t *tool) dispatches() bool {
	return t.named(dispatchVerbs) &&
		t.hasParam(func(_ *tool, p *param) bool {
			return p.open && (dispatchSlots.Has(p.words[0]) || p.last() == "name" && t.named(dispatchSlots))
		}) &&
		t.hasParam(func(_ *tool, p *param) bool { return payloadSlots.Has(p.last()) })
}

func (t *tool) runsCommands() bool { return t.hasParam(isCommand) }
func (t *tool) runsQueries() bool  { return t.hasParam(isRawQuery) }

func (t *tool) isCatchAll() bool {
	return t.runsCommands() || t.runsQueries() || t.sendsAnyRequest() || t.dispatches()
}
