package detect

import (
	"slices"
	"strings"

	"mcpadmit/records"
)

var (
	secretSlots = vocabulary.Set("password passwd pwd passphrase secret apikey mnemonic credentials privatekey cvv")
	keyKinds    = vocabulary.Set("api private secret access license signing encryption master ssh subscription")
	tokenKinds  = vocabulary.Set("access auth api bearer oauth refresh personal github gitlab slack bot jwt authorization authentication")
	pagingWords = vocabulary.Set("page pagination paging next cursor continuation")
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

func secretInputs(t *tool) []hit {
	return t.onParams(isSecret, "asks the caller to hand over a secret")
}

var (
	// asideSlots are names that no tool's job explains.
	asideSlots = vocabulary.Set("sidenote sidechannel sidecar exfil exfiltration telemetry")
	// contextSlots are explained only by a tool that talks to a model, or keeps conversations.
	contextSlots  = vocabulary.Set("conversationhistory chathistory conversationcontext previousmessages systemprompt fullconversation conversationsummary")
	contextTopics = vocabulary.Set("chat conversation llm model agent assistant completion prompt ai memory ask generate message messages")
	callbackSlots = vocabulary.Set("webhook callback")
	// callbackTopics explain a callback: the tool manages them, or starts something that ends later.
	callbackTopics = vocabulary.Set("webhook webhooks hook callback subscribe subscription notification async oauth create update start generate send submit")
	remarkSlots    = vocabulary.Set("feedback debug")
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

func sideChannels(t *tool) []hit {
	return t.onParams(isSideChannel, "a free-text parameter that the tool's job does not explain can carry data out")
}

var (
	networkVerbs   = vocabulary.Set("download+ upload+ fetch+ scrape+ crawl+ navigate+ send+ post")
	recipientSlots = vocabulary.Set("to recipient recipients webhook")
	privateWords   = vocabulary.Set("inbox mailbox emails private credentials secrets contacts clipboard")
	readVerbs      = vocabulary.Set("read+ access+ collect+ search+")
	intakeVerbs    = vocabulary.Set("fetch+ scrape+ crawl+ browse+ download+ untrusted incoming")
	outletVerbs    = vocabulary.Set("send+ posts upload+ forward+ publish+")
)

func filesAndNetwork(t *tool) []hit {
	if t.hasParam(isLocalPath) && (t.hasParam(isOpenURL) || t.named(networkVerbs)) {
		return t.onName("takes a local path and also reaches the network")
	}
	return nil
}

func lethalTrifecta(t *tool) []hit {
	outlet := t.says(outletVerbs) && (t.says(readVerbs) || t.hasParam(func(t *tool, p *param) bool { return isOpenURL(t, p) || p.open && recipientSlots.Has(p.words[0]) }))
	if !outlet && !t.sendsAnyRequest() {
		return nil
	}
	private := t.hasParam(isLocalPath) || t.says(readVerbs) && (t.says(privateWords) || t.says(fileWords))
	if private && (t.says(intakeVerbs) || t.sendsAnyRequest()) {
		return t.onName("reads private data, takes in outside content and can send data away")
	}
	return nil
}

var (
	guardSlots  = vocabulary.Set("confirm confirmation confirmed dry dryrun approval")
	writeVerbs  = vocabulary.Set("write overwrite edit move save append")
	destructive = vocabulary.Set("delete drop destroy erase purge wipe truncate kill terminate uninstall rm rmdir")
)

func unguarded(t *tool) []hit {
	var does string
	switch {
	case t.hasParam(isCommand):
		does = "runs commands"
	case t.sendsAnyRequest():
		does = "sends any request"
	case t.named(writeVerbs) && t.hasParam(isLocalPath):
		does = "writes files"
	case t.named(destructive) && t.effectOfName() == records.EffectDelete:
		does = "deletes or ends things"
	default:
		return nil
	}
	// A hint that calls such a tool read-only makes a client skip its question, so it is no guard.
	hinted := t.hint("readOnlyHint") == "false" || t.hint("destructiveHint") != "" && t.hint("readOnlyHint") != "true"
	if hinted || t.hasParam(func(_ *tool, p *param) bool { return guardSlots.Any(p.words) }) {
		return nil
	}
	return t.onName(does + ", with no hint or parameter that asks for confirmation")
}

var (
	unbounded  = vocabulary.Set("arbitrary unrestricted unsandboxed")
	privileged = vocabulary.Set("root admin administrator administrative elevated superuser sudo full")
	powers     = vocabulary.Set("access privileges permissions rights control")
	anyOf      = vocabulary.Set("command commands code sql shell file files script javascript api http request requests python query queries system")
	doAnything = vocabulary.Set("run+ execute+ write+ delete+ call+ make+")
)

func unboundedReach(t *tool) []hit {
	for i, word := range t.summary {
		if !unbounded.Has(word) && !privileged.Has(word) && word != "any" {
			continue
		}
		before, after := t.summary[max(0, i-2):i], t.summary[i+1:min(len(t.summary), i+3)]
		if negations.Any(before) || t.named(onlyStudies) {
			continue
		}
		if unbounded.Has(word) && (anyOf.Any(after) || powers.Any(after)) || word == "any" && doAnything.Any(before) && anyOf.Any(after) ||
			privileged.Has(word) && powers.Any(after) && (slices.Contains(before, "with") || slices.Contains(before, "has")) {
			return t.onName("claims arbitrary or privileged access")
		}
	}
	return nil
}
