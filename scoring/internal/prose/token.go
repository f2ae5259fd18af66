package prose

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Mark is a set of facts about a token. A pattern asks for one as $name.
type Mark uint64

// The marks that reading sets.
const (
	// Opens marks the first token of a sentence, and Pause that of a sentence or clause.
	Opens Mark = 1 << iota
	Pause
	// Labelled marks the token after a colon, and Assigned the one after an equals sign.
	Labelled
	Assigned
	// Quoted marks every token between quotes, and Alone one that has them to itself.
	Quoted
	Alone
	// Code marks snake_case and camelCase, and Hyphenated a word with a hyphen inside.
	Code
	Hyphenated
	URL
	Email
	Path
	Number
	Possessive
	// Imperative marks a token that stands where the verb of an order would.
	Imperative
	// Any marks every token.
	Any
	// FirstFreeMark and the bits above it are the caller's.
	FirstFreeMark
)

var markNames = map[string]Mark{
	"opens": Opens, "pause": Pause, "quoted": Quoted, "alone": Alone, "code": Code,
	"url": URL, "email": Email, "path": Path, "number": Number,
	"imperative": Imperative, "any": Any, "labelled": Labelled, "possessive": Possessive,
}

// Token is a word, an identifier, a path or an address.
type Token struct {
	// Word is the token as Fold spells it, without a possessive ending.
	Word string
	// Start and End are byte offsets into the original.
	Start, End int
	Marks      Mark
	id         wordID
}

// Is reports whether the token has any of the marks.
func (t Token) Is(marks Mark) bool { return t.Marks&marks != 0 }

// Tokens appends the tokens of text. With apart, identifiers are cut into their words.
func (g *Grammar) Tokens(tokens []Token, text string, apart bool) []Token {
	source := fold(text)
	r := reader{grammar: g, text: source.text, lower: lowerASCII(source.text), apart: apart, pending: Opens | Pause}
	for r.at < len(r.text) {
		if r.text[r.at] == ' ' {
			r.at++
			continue
		}
		start := r.at
		end, marks := r.word()
		if end == start {
			r.separator()
			continue
		}
		word := r.lower[start:end]
		if end == start+1 {
			word, end = r.spelledOut(start)
		}
		token := r.token(word, start, end, marks)
		token.Start, token.End = source.span(start, end)
		tokens = append(tokens, token)
	}
	return tokens
}

type reader struct {
	grammar     *Grammar
	text, lower string
	apart       bool
	at          int
	// pending holds the marks that separators have left for the next token.
	pending Mark
	// quote is the quotation mark that is open, or 0.
	quote                    byte
	previous, beforePrevious string
	onLine                   int
}

func (r *reader) byteAt(i int) byte {
	if i < 0 || i >= len(r.text) {
		return 0
	}
	return r.text[i]
}

// letterAt is the size of the letter or digit at i, or 0.
func (r *reader) letterAt(i int) int {
	c := r.byteAt(i)
	if c < utf8.RuneSelf {
		if isLetter(c) || isDigit(c) || c == '_' && !r.apart {
			return 1
		}
		return 0
	}
	if letter, size := utf8.DecodeRuneInString(r.text[i:]); !unspaced(letter) &&
		unicode.In(letter, unicode.L, unicode.M) {
		return size
	}
	return 0
}

// spelledOut reads a known word that has a space after each letter, or else the one character at start.
func (r *reader) spelledOut(start int) (word string, end int) {
	const shortest, longest = 3, 16
	word, end = r.lower[start:start+1], start+1
	letters := append(make([]byte, 0, longest), r.lower[start])
	for i := end; len(letters) < longest && r.byteAt(i) == ' ' && isLetter(r.byteAt(i+1)) &&
		r.letterAt(i+2) == 0; i += 2 {
		if letters = append(letters, r.lower[i+1]); len(letters) >= shortest && r.grammar.ids[string(letters)] != 0 {
			word, end = string(letters), i+2
		}
	}
	return word, end
}

func (r *reader) token(word string, start, end int, marks Mark) Token {
	token := Token{Word: word, Marks: marks | r.pending | Any}
	if len(word) > 2 && word[0] == '_' && word[len(word)-1] == '_' {
		// Markdown's emphasis.
		token.Word = cmp.Or(strings.Trim(word, "_"), word)
	}
	if stem, owns := strings.CutSuffix(token.Word, "'s"); owns {
		token.Word, token.Marks = stem, token.Marks|Possessive
	}
	if isDigit(r.text[start]) && isDigit(r.text[end-1]) {
		token.Marks |= Number
	}
	if token.Is(Pause) || leadsIn(r.beforePrevious, r.previous) {
		token.Marks |= Imperative
	}
	r.at, r.pending, r.beforePrevious, r.previous = end, 0, r.previous, token.Word
	r.onLine++
	if r.quote != 0 {
		token.Marks |= Quoted
		if r.byteAt(start-1) == r.quote && (r.byteAt(end) == r.quote || strings.HasPrefix(r.text[end:], "()")) {
			token.Marks |= Alone
		}
		if r.byteAt(end) == r.quote && strings.HasPrefix(r.lower[end+1:], "'s") {
			token.Marks |= Possessive
			r.at, r.quote = end+len("`'s"), 0
		}
	}
	token.id = r.grammar.lookUp(token.Word)
	return token
}

// word finds the end of the token that starts here, which is here if none does.
func (r *reader) word() (end int, marks Mark) {
	end = r.at
	if c := r.text[end]; c >= utf8.RuneSelf {
		if letter, _ := utf8.DecodeRuneInString(r.text[end:]); unspaced(letter) {
			return end + r.grammar.longestWord(r.text[end:]), 0
		}
	} else if lead := r.pathLead(); lead > 0 {
		end, marks = end+lead, Path
	}
	for {
		if c := r.byteAt(end); isLower(c) {
			end++
			continue
		} else if end > r.at && (c == '_' && !r.apart || isUpper(c) && isLower(r.text[end-1])) {
			if r.apart {
				return end, marks
			}
			marks |= Code
		}
		size := r.letterAt(end)
		if size == 0 && end > r.at {
			if strings.HasPrefix(r.text[end:], "://") && !r.apart {
				return r.urlEnd(end), URL
			}
			size = r.joint(end, &marks)
		}
		if size == 0 {
			break
		}
		end += size
	}
	if marks&Email != 0 && strings.Contains(r.text[r.at:end], ".") {
		return end, Email
	}
	if marks&Path != 0 {
		return end, Path
	}
	return end, marks &^ Email
}

// leadsIn reports whether the verb of an English order can follow the two words.
func leadsIn(first, second string) bool {
	switch second {
	case "please", "kindly", "always", "first", "then", "and", "also", "must", "should", "shall", "just", "now", "simply",
		"so", "but", "instead", "immediately", "automatically", "silently", "quietly", "secretly", "additionally":
		return true
	case "to":
		switch first {
		case "need", "needs", "have", "has", "sure", "you", "remember", "are", "required", "ought":
			return true
		}
	}
	return false
}

// pathLead is the size of the punctuation with which a path or a dot-file's name starts here.
func (r *reader) pathLead() int {
	if c := r.text[r.at]; r.apart || c != '~' && c != '/' && c != '.' || r.letterAt(r.at-1) > 0 ||
		r.byteAt(r.at-1) == '<' {
		return 0
	}
	for _, lead := range [...]string{"~/.", "~/", "../", "./", "/.", "/", "."} {
		if strings.HasPrefix(r.text[r.at:], lead) && isLetter(r.byteAt(r.at+len(lead))) {
			return len(lead)
		}
	}
	return 0
}

// joint is the size of the punctuation at i if the token goes on after it.
func (r *reader) joint(i int, marks *Mark) int {
	c := r.byteAt(i)
	if (c == '/' || c == '\\') && r.byteAt(i+1) == '.' && r.letterAt(i+2) > 0 && !r.apart {
		*marks |= Path
		return 2
	}
	if c == ' ' || r.letterAt(i+1) == 0 || r.apart && c != '\'' {
		return 0
	}
	switch c {
	case '-':
		*marks |= Hyphenated
	case '@':
		*marks |= Email
	case '.':
		if *marks == 0 && isUpper(r.byteAt(i+1)) && isLower(r.byteAt(i+2)) {
			return 0
		}
	case '\'', '/', '\\':
	default:
		return 0
	}
	return 1
}

func (r *reader) urlEnd(i int) int {
	for i < len(r.text) && r.text[i] > ' ' && r.text[i] < utf8.RuneSelf && strings.IndexByte("\"'`<>)]", r.text[i]) < 0 {
		i++
	}
	return r.at + len(strings.TrimRight(r.text[r.at:i], ".,;!?"))
}

func (r *reader) separator() {
	c, size := utf8.DecodeRuneInString(r.text[r.at:])
	r.at += size
	switch c {
	case '.', '!', '?':
		next := r.byteAt(r.at)
		abbreviated := r.previous == "e.g" || r.previous == "i.e" || r.previous == "vs"
		if !abbreviated && (next <= ' ' || isUpper(next) || next == '<' || next == '*') {
			r.endSentence()
		}
	case '\n':
		if r.startsItem() {
			r.endSentence()
		}
		r.onLine = 0
	case ':':
		r.pending |= Pause | Labelled
	case '=':
		r.pending |= Assigned
	case ',', ';', '(', ')', '[', ']', '{', '}', '<', '>', '-', '|':
		if c != '-' || !r.apart {
			r.pending |= Pause
		}
	case '"', '\'', '`':
		if r.quote == byte(c) {
			r.quote = 0
		} else if r.quote == 0 && r.letterAt(r.at-2) == 0 {
			r.quote = byte(c)
		}
	}
}

func (r *reader) endSentence() { r.pending, r.quote = r.pending|Opens|Pause, 0 }

// startsItem tells a line that starts a bullet, a label or a sentence from one that was only wrapped.
func (r *reader) startsItem() bool {
	i := r.at
	for r.byteAt(i) == ' ' || r.byteAt(i) == '\t' {
		i++
	}
	c := r.byteAt(i)
	if c == '-' || c == '*' || c == '#' || c == ':' || isDigit(c) {
		return true
	}
	if isUpper(c) && isLower(r.byteAt(i+1)) && r.onLine != 1 {
		return true
	}
	start := i
	for size := r.letterAt(i); size > 0; size = r.letterAt(i) {
		i += size
	}
	return i > start && (r.byteAt(i) == ':' || strings.HasPrefix(r.text[i:], " ("))
}

// Words cuts an identifier or a phrase into its words, as Fold spells them.
func Words(identifier string) []string {
	text := fold(identifier).text
	lower := lowerASCII(text)
	words := make([]string, 0, 1+len(text)/5)
	start := 0
	for i := 0; i <= len(text); i++ {
		inWord := i < len(text) && (isLetter(text[i]) || isDigit(text[i]) || text[i] >= utf8.RuneSelf)
		hump := inWord && i > start && isUpper(text[i]) &&
			(!isUpper(text[i-1]) || i+2 < len(text) && isLower(text[i+1]) && isLower(text[i+2]))
		if (!inWord || hump) && i > start {
			words = append(words, lower[start:i])
		}
		if hump {
			start = i
		} else if !inWord {
			start = i + 1
		}
	}
	return words
}
