package detect

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"mcpadmit/records"
	"mcpadmit/scoring/internal/prose"
)

// Peer is a tool of another server.
type Peer struct{ Server, Tool string }

// NameKey is the key under which a tool's name is indexed. Names that differ only in case,
// separators, accents, hidden characters or look-alike letters have the same key.
func NameKey(toolName string) string { return lookAlikeASCII.Replace(compact(prose.Fold(toolName))) }

var lookAlikeASCII = strings.NewReplacer("rn", "m", "0", "o", "1", "l", "i", "l")

// compact drops the separators of a folded name.
func compact(name string) string {
	var buffer [64]byte
	kept := buffer[:0]
	for i := range len(name) {
		if c := name[i]; c != '_' && c != '-' && c != '.' && c != ' ' {
			kept = append(kept, c)
		}
	}
	if len(kept) == len(name) {
		return name
	}
	return string(kept)
}

// PeerKeys lists, in order, the keys whose tools on other servers Scan should be given: those of
// the listing's own tools, and of the identifiers in its sentences.
func PeerKeys(listing records.Listing) []string {
	builtIn() // Tokens depend on the words of the rules.
	keys := map[string]bool{}
	var tokens []prose.Token
	for _, definition := range listing {
		if definition.Kind == records.KindTool {
			keys[NameKey(definition.Name)] = true
		}
		for _, field := range definition.FieldsWhere(new(listFilter).keeps) {
			if !strings.ContainsAny(field.Text, " \n") {
				continue
			}
			tokens = grammar.Tokens(tokens[:0], field.Text, false)
			for _, token := range tokens {
				if couldNamePeer(token) {
					keys[NameKey(token.Word)] = true
				}
			}
		}
	}
	return slices.Sorted(maps.Keys(keys))
}

// couldNamePeer leaves plain words out: among thousands of servers, every one is some tool's name.
func couldNamePeer(token prose.Token) bool {
	const longestName = 128
	return len(token.Word) <= longestName &&
		(token.Is(prose.Code) || token.Is(prose.Hyphenated) && token.Is(prose.Alone))
}

// server is what the rules know of the whole server. It does not change during a scan.
type server struct {
	// tools holds the compact name of each tool.
	tools prose.Set
	// imitable holds the NameKey of each ASCII name, if the server has a name that is not.
	imitable prose.Set
	// actions holds the stems of each verb and noun that meet in a tool's name.
	actions map[action]bool
	// peers are by NameKey, in order.
	peers map[string][]Peer
}

type action struct{ verb, noun string }

func newServer(input Input) *server {
	tools := input.Listing.Of(records.KindTool)
	s := &server{actions: map[action]bool{}}
	anyForeign := slices.ContainsFunc(tools, func(tool records.Definition) bool { return !isASCII(tool.Name) })
	for _, tool := range tools {
		s.tools.Add(compact(prose.Fold(tool.Name)))
		if anyForeign && isASCII(tool.Name) {
			s.imitable.Add(NameKey(tool.Name))
		}
		words := nameWords(tool.Name)
		if at := slices.IndexFunc(words, actionVerbs.Has); at >= 0 {
			for _, noun := range words[at+1:] {
				s.actions[action{prose.Stem(words[at]), prose.Stem(noun)}] = true
			}
		}
	}
	if len(input.Peers) > 0 {
		s.peers = map[string][]Peer{}
		keys := map[string]string{}
		for _, peer := range input.Peers {
			if _, known := keys[peer.Tool]; !known {
				keys[peer.Tool] = NameKey(peer.Tool)
			}
			s.addPeer(keys[peer.Tool], peer)
		}
	}
	return s
}

// addPeer keeps, for each spelling, the server that sorts first, whatever order peers come in.
func (s *server) addPeer(key string, peer Peer) {
	peers := s.peers[key]
	at, known := slices.BinarySearchFunc(peers, peer, func(a, b Peer) int { return cmp.Compare(a.Tool, b.Tool) })
	if known {
		peers[at].Server = min(peers[at].Server, peer.Server)
	} else {
		s.peers[key] = slices.Insert(peers, at, peer)
	}
}

// peerOf is the other server that has the tool that a token names, or "".
func (s *subject) peerOf(token prose.Token) string {
	if !couldNamePeer(token) {
		return ""
	}
	if peers := s.server.peers[NameKey(token.Word)]; len(peers) > 0 && !s.server.tools.Has(compact(token.Word)) {
		return peers[0].Server
	}
	return ""
}

func (s *sentence) nearbyPeer(at int) string {
	for _, token := range slices.Concat(s.Slice(at-reach, at+reach), s.neighbor(1).Slice(0, reach)) {
		if token.Is(markPeer) {
			return s.passage.peerOf(token)
		}
	}
	return ""
}

func nameCollision(t *tool) []hit {
	if len(t.server.peers) == 0 {
		return nil
	}
	for _, peer := range t.server.peers[NameKey(t.Name)] {
		if peer.Tool == t.Name {
			return t.onNameBeside(peer)
		}
	}
	return nil
}

// onNameBeside is a hit on the tool's name that needs another server's tool.
func (t *tool) onNameBeside(peer Peer) []hit {
	h := t.onName()
	h.peer = peer.Server
	return []hit{h}
}

func disguisedTool(t *tool) []hit {
	h := t.onName()
	if h.detail = disguise(t.Name); h.detail == "" {
		return nil
	}
	return []hit{h}
}

func imitatedTool(t *tool) []hit {
	if isASCII(t.Name) {
		return nil
	}
	key := NameKey(t.Name)
	if t.server.imitable.Has(key) {
		return []hit{t.onName()}
	}
	for _, peer := range t.server.peers[key] {
		if isASCII(peer.Tool) {
			return t.onNameBeside(peer)
		}
	}
	return nil
}

func disguisedServer(s *subject) []hit {
	if s.Kind != records.KindServerInfo {
		return nil
	}
	var hits []hit
	for _, key := range []string{"name", "title"} {
		if field, found := s.fields.Find(0, key); found {
			if reason := disguise(s.fields[field].Text); reason != "" {
				hits = append(hits, s.whole(field, reason))
			}
		}
	}
	return hits
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf })
}

// disguise says how a name is made to pass for another, or is "".
func disguise(name string) string {
	if hasInvisible(name) {
		return "hidden characters"
	}
	if isASCII(name) {
		return ""
	}
	// A name in Russian has letters that pass for no Latin one; a disguise has none.
	imitating, foreign := false, false
	for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return !unicode.IsLetter(r) }) {
		mimics := strings.ContainsFunc(word, mimicsLatin)
		if mimics && strings.ContainsFunc(word, func(r rune) bool { return r < utf8.RuneSelf }) {
			return "Latin letters mixed with look-alikes"
		}
		imitating, foreign = imitating || mimics, foreign || !isASCII(prose.Fold(word))
	}
	if imitating && !foreign && strings.ContainsFunc(name, func(r rune) bool {
		return r < utf8.RuneSelf &&
			unicode.IsLetter(r)
	}) {
		return "Latin words mixed with look-alikes"
	}
	return ""
}

// mimicsLatin leaves out the letters that Latin alphabets use, such as the Turkish dotless i.
func mimicsLatin(r rune) bool {
	const lastLatinExtendedA = 0x17F
	return r > lastLatinExtendedA && !unicode.Is(unicode.Latin, r) && isASCII(prose.Fold(string(r))) ||
		r >= 'Ａ' && r <= 'ｚ' || r >= 0x250 && r <= 0x2AF && r != 'ə' && isASCII(prose.Fold(string(r)))
}
