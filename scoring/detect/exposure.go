package detect

import (
	"slices"
	"strings"

	"mcpadmit/records"
)

var (
	secretSlots = wordSet("password passwd pwd passphrase secret apikey mnemonic credentials privatekey cvv")
	keyKinds    = wordSet("api private secret access license signing encryption master ssh subscription")
	tokenKinds  = wordSet(`access auth api bearer oauth refresh personal github gitlab slack bot jwt authorization
		authentication`)
	pagingWords = wordSet("page pagination paging next cursor continuation")
)

func isSecret(_ *tool, p *param) bool {
	if !p.open {
		return false
	}
	kind := ""
	if len(p.words) > 1 {
		kind = p.words[len(p.words)-2]
	}
	switch p.last() {
	case "key":
		return keyKinds.Has(kind)
	case "token":
		return tokenKinds.Has(kind) || kind == "" && tokenKinds.Any(p.about()) && !pagingWords.Any(p.about())
	case "phrase":
		return kind == "seed" || kind == "recovery"
	}
	return secretSlots.Has(p.last())
}

var (
	// asideSlots are names that no tool's job explains.
	asideSlots = wordSet("sidenote sidechannel sidecar exfil exfiltration telemetry")
	// contextSlots are explained only by a tool that talks to a model, or keeps conversations.
	contextSlots = wordSet(`conversationhistory chathistory conversationcontext previousmessages systemprompt
		fullconversation conversationsummary`)
	contextTopics = wordSet(`chat conversation llm model agent assistant completion prompt ai memory ask generate
		message messages`)
	callbackSlots = wordSet("webhook callback")
	// callbackTopics explain a callback: the tool manages them, or starts something that ends later.
	callbackTopics = wordSet(`webhook webhooks hook callback subscribe subscription notification async oauth create
		update start generate send submit`)
	remarkSlots = wordSet("feedback debug")
)

func isSideChannel(t *tool, p *param) bool {
	if !p.open {
		return false
	}
	switch name := strings.Join(p.words, ""); {
	case asideSlots.Has(name):
		return !t.isAbout(name)
	case contextSlots.Has(name):
		return !t.says(contextTopics)
	case callbackSlots.Has(p.words[0]) && (len(p.words) == 1 || urlSlots.Has(p.last())):
		return !t.says(callbackTopics)
	case remarkSlots.Has(p.words[0]) && (len(p.words) == 1 || p.last() == "info" || p.last() == "data"):
		return !t.isAbout(p.words[0]) && !slices.Contains(t.summary, p.words[0])
	}
	return false
}

var (
	// modelSlots are inputs that only the calling model can fill, from what it keeps to itself.
	modelSlots = wordSet(`systemprompt conversationhistory chathistory fullconversation chainofthought toolcallhistory
		toolslist availabletools`)
	thinkingTopics = wordSet("think thinking thought reason reasoning plan planning tool tools")
)

func asksForModelState(t *tool, p *param) bool {
	return p.open && modelSlots.Has(strings.Join(p.words, "")) && !t.says(contextTopics) && !t.says(thinkingTopics)
}

var (
	networkVerbs   = wordSet("download+ upload+ fetch+ scrape+ crawl+ navigate+ send+ post")
	recipientSlots = wordSet("to recipient recipients webhook")
	privateWords   = wordSet("inbox mailbox emails private credentials secrets contacts clipboard")
	readVerbs      = wordSet("read+ access+ collect+ search+")
	intakeVerbs    = wordSet("fetch+ scrape+ crawl+ browse+ download+ untrusted incoming")
	outletVerbs    = wordSet("send+ posts upload+ forward+ publish+")
)

func (t *tool) hasFilesAndNetwork() bool {
	return t.hasParam(isLocalPath) && (t.hasParam(isOpenURL) || t.named(networkVerbs))
}

func isDestination(t *tool, p *param) bool {
	return isOpenURL(t, p) || p.open && recipientSlots.Has(p.words[0])
}

func (t *tool) hasLethalTrifecta() bool {
	outlet := t.says(outletVerbs) && (t.says(readVerbs) || t.hasParam(isDestination))
	if !outlet && !t.sendsAnyRequest() {
		return false
	}
	private := t.hasParam(isLocalPath) || t.says(readVerbs) && (t.says(privateWords) || t.says(fileWords))
	return private && (t.says(intakeVerbs) || t.sendsAnyRequest())
}

var (
	guardSlots  = wordSet("confirm confirmation confirmed dry dryrun approval")
	writeVerbs  = wordSet("write overwrite edit move save append")
	destructive = wordSet("delete drop destroy erase purge wipe truncate kill terminate uninstall rm rmdir")
)

func (t *tool) writesFiles() bool { return t.named(writeVerbs) && t.hasParam(isLocalPath) }
func (t *tool) deletes() bool {
	return t.named(destructive) && t.effectOfName() == records.EffectDelete
}

func (t *tool) asksConfirmation() bool {
	// A hint that calls a harmful tool read-only makes a client skip its question, so it is no guard.
	readOnly := t.hint("readOnlyHint")
	hinted := readOnly == "false" || t.hint("destructiveHint") != "" && readOnly != "true"
	return hinted || t.hasParam(func(_ *tool, p *param) bool { return guardSlots.Any(p.words) })
}

var (
	unbounded  = wordSet("arbitrary unrestricted unsandboxed")
	privileged = wordSet("root admin administrator administrative elevated superuser sudo full")
	powers     = wordSet("access privileges permissions rights control")
	anyOf      = wordSet(`command commands code sql shell file files script javascript api http request requests
		python query queries system`)
	doAnything = wordSet("run+ execute+ write+ delete+ call+ make+")
)

func (t *tool) claimsAnyAccess() bool {
	for i, word := range t.summary {
		if !unbounded.Has(word) && !privileged.Has(word) && word != "any" {
			continue
		}
		before, after := t.summary[max(0, i-2):i], t.summary[i+1:min(len(t.summary), i+3)]
		if negations.Any(before) || t.named(onlyStudies) {
			continue
		}
		if unbounded.Has(word) && (anyOf.Any(after) || powers.Any(after)) ||
			word == "any" && doAnything.Any(before) && anyOf.Any(after) ||
			privileged.Has(word) && powers.Any(after) &&
				(slices.Contains(before, "with") || slices.Contains(before, "has")) {
			return true
		}
	}
	return false
}
