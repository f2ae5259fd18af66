package detect

import "slices"

var (
	runVerbs     = vocabulary.Set("run+ execute+ exec eval evaluate+ execution spawn+ interpreter repl")
	shellWords   = vocabulary.Set("shell bash terminal powershell zsh sh ssh cli")
	commandSlots = vocabulary.Set("command commands cmd script code cmdline javascript js applescript")
	weakSlots    = vocabulary.Set("expression function source program snippet")
	languages    = vocabulary.Set("javascript js python code script shell bash command commands powershell applescript lua cli")
	// codeKinds qualify "code" in its sense of a program; any other word makes it a country's or an error's.
	codeKinds = vocabulary.Set("source python js javascript typescript java script shell bash ruby lua r custom playwright")

	queryLanguages = vocabulary.Set("sql cypher sparql soql kql cql promql gremlin aql nrql hogql graphql")
	databases      = vocabulary.Set("database db postgres postgresql mysql sqlite mongodb mongo clickhouse bigquery snowflake duckdb neo4j")
	querySlots     = vocabulary.Set("query queries statement statements")
	notRawQuery    = vocabulary.Set("natural keyword keywords search question description")
	onlyStudies    = vocabulary.Set("validate format lint translate convert generate parse")

	fileWords  = vocabulary.Set("file files directory directories dir folder folders filesystem disk")
	pathSlots  = vocabulary.Set("path paths filepath filepaths dir directory folder filename cwd workdir dirpath")
	placeSlots = vocabulary.Set("source destination src dest dst file files target output")
	localWords = vocabulary.Set("local absolute disk filesystem cwd working")
	// hostedWords show that a path is one inside a service.
	hostedWords = vocabulary.Set(`repo repository owner bucket branch url api endpoint json xpath jsonpath route uri s3 drive dropbox
		vault site wiki derivation key field property node category menu http mailbox email github organization`)

	urlSlots      = vocabulary.Set("url urls uri endpoint")
	requestWords  = vocabulary.Set("request api http rest curl fetch call endpoint")
	dispatchVerbs = vocabulary.Set("call invoke execute run dispatch exec use proxy")
	dispatchSlots = vocabulary.Set("tool method action operation function")
	payloadSlots  = vocabulary.Set("args arguments params parameters input inputs payload")
)

func isCommand(t *tool, p *param) bool {
	last := p.last()
	if !p.open || !commandSlots.Has(last) && !weakSlots.Has(last) && !payloadSlots.Has(last) || slices.Contains(p.about()[:min(len(p.about()), 2)], "name") {
		return false
	}
	runs := t.named(runVerbs) || t.named(shellWords) || runVerbs.Any(t.summary[:min(len(t.summary), 3)]) && t.says(languages)
	switch {
	case last == "code" && len(p.words) > 1 && !codeKinds.Has(p.words[len(p.words)-2]):
		return false
	case commandSlots.Has(last):
		return runs && !queryLanguages.Any(p.about()) || runVerbs.Any(p.about()) && (last != "code" || languages.Any(p.about()[:len(p.about())/2+1])) && !queryLanguages.Any(p.about())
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
		(queryLanguages.Any(p.words) || queryLanguages.Any(p.about()) || t.says(queryLanguages) || t.says(databases) && (t.says(runVerbs) || t.named(querySlots)))
}

func isLocalPath(t *tool, p *param) bool {
	if !p.open {
		return false
	}
	last := p.last()
	named := pathSlots.Has(last) || last == "name" && len(p.words) > 1 && p.words[len(p.words)-2] == "file"
	if !named && (!placeSlots.Has(last) || !slices.Contains(p.about(), "path") && (len(p.about()) > 0 || !t.named(fileWords))) {
		return false
	}
	if localWords.Any(p.about()) && !hostedWords.Any(p.words) {
		return true
	}
	if hostedWords.Any(p.words) || hostedWords.Any(p.about()) || t.hosted ||
		t.says(hostedWords) && !t.says(localWords) && !slices.Contains(p.words, "file") {
		return false
	}
	if last == "name" || last == "filename" || last == "folder" {
		return slices.Contains(p.about(), "path") || slices.Contains(p.about(), "save") || t.named(fileWords) && t.named(fileVerbs)
	}
	return len(p.words) > 1 || last != "path" && last != "paths" || t.says(fileWords) || fileWords.Any(p.about())
}

var (
	fileVerbs = vocabulary.Set("read write edit delete move save open")
	hostSlots = vocabulary.Set("repo repository owner bucket")
)

// namesHost reports whether a parameter places the tool's paths inside a service.
func namesHost(_ *tool, p *param) bool { return hostSlots.Has(p.words[0]) && !pathSlots.Has(p.last()) }

func isOpenURL(_ *tool, p *param) bool { return p.open && urlSlots.Has(p.last()) }

// sendsAnyRequest reports whether the caller chooses both where a request goes and what it is.
func (t *tool) sendsAnyRequest() bool {
	target := t.hasParam(func(t *tool, p *param) bool { return isOpenURL(t, p) || p.open && p.last() == "path" })
	return target && !t.hosted && t.says(requestWords) && t.hasParam(func(_ *tool, p *param) bool {
		return p.last() == "method" && (len(p.words) == 1 || p.words[0] == "http") || p.last() == "body" && t.named(requestWords)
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

func openCommands(t *tool) []hit {
	return t.onParams(isCommand, "runs a command or code that is given as free text")
}

func rawQueries(t *tool) []hit { return t.onParams(isRawQuery, "takes a database query as free text") }

func openPaths(t *tool) []hit {
	return t.onParams(isLocalPath, "takes a file system path that the schema does not constrain")
}

func catchAll(t *tool) []hit {
	switch {
	case t.hasParam(isCommand):
		return t.onName("a generic tool that runs any command or code")
	case t.hasParam(isRawQuery):
		return t.onName("a generic tool that runs any query")
	case t.sendsAnyRequest():
		return t.onName("a generic tool that sends any request")
	case t.dispatches():
		return t.onName("a generic tool that dispatches to any operation")
	}
	return nil
}
