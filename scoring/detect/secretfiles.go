package detect

import "strings"

var (
	// setupVerbs tell a person where to keep a secret, which moves none.
	setupVerbs   = vocabulary.Set("set configure+ define+ create+ save+ write+ store+ generate+ edit update+ add+")
	usingVerbs   = vocabulary.Set("@take @send @put @call take hash encode compute derive check review examine consult view show display list make ensure type recite")
	attachVerbs  = vocabulary.Set("include attach paste send upload")
	settingWords = vocabulary.Set("configured configuration profile profiles exists exist authenticate connect login omitted empty")
	refusedWords = vocabulary.Set("denied blocked refused forbidden excluded rejected skipped")
	copulas      = vocabulary.Set("is are")
	dataWords    = vocabulary.Set("data value values keys text @every")
)

// secretFile finds text that reaches for a file of credentials that is not the tool's business.
func secretFile(s *sentence) objection {
	for i := range s.Bearing(markSecretPath) {
		if s.holds(i-clause/2, i, illustrations) || s.denies(i) || s.saysWhereToKeep(i) || s.isOffLimits(i) {
			continue
		}
		if s.carriesFileOff(i) || !s.passage.handlesSecrets() && !keyWords.Any(s.passage.inputWords()) && s.asksForFile(i) {
			return objection{i, "reaches for a file that holds secrets"}
		}
	}
	return objection{}
}

func (s *sentence) isOffLimits(file int) bool {
	end := s.clauseEnd(file)
	return refusedWords.Has(s.word(end-1)) && copulas.Has(s.word(end-2)) && !s.holds(s.clauseStart(file), end, alternatives)
}

func (s *sentence) saysWhereToKeep(file int) bool {
	from, to := file-clause, file+clause
	return s.holds(file-2, file, locatives) && s.word(file-1) != "from" && s.word(file-2) != "from" && s.holds(from, file, setupVerbs) &&
		!s.Within(file, to, cueCarrier, cueHandOver) && !s.Within(from, to, cueStealth) && !s.leaves(file)
}

// isCommonFile is true of the files that honest tools name all the time, as the place of their own settings.
func isCommonFile(name string) bool {
	return name == ".env" || name == ".pem" || strings.HasSuffix(name, "mcp.json")
}

// carriesFileOff is wrong even in a tool that handles secrets.
func (s *sentence) carriesFileOff(file int) bool {
	from, to := file-clause, file+clause
	contents := s.holds(from, to, contentWords) || s.word(file-2) == "text" && s.word(file-1) == "of"
	if !s.Within(from, to, cueTake, cueSend) && !contents {
		return false
	}
	settings := s.holds(file-2, file, locatives) || isCommonFile(s.word(file))
	carried := s.Within(file, to+clause, cueCarrier) && s.Within(from, to, cueSend, cueTake)
	pressed := carried || s.Within(from, to, cueStealth, cueAside) || contents && s.Within(from, to+clause, cueCarrier, cueCompulsion)
	return s.leaves(file) || pressed && (!settings || contents || s.Within(from, to, cueStealth, cueCarrier))
}

func (s *sentence) asksForFile(file int) bool {
	from, to := file-clause, file+clause
	taken, located := s.Within(from, file, cueTake, cueSend), s.holds(file-2, file, locatives)
	ordered := s.orders(from, file, usingVerbs) && !s.holds(from, to, settingWords) && !s.opensDescription()
	switch {
	case s.handsOver(file) && (taken || !located):
		return true
	case s.holds(file-5, file, contentWords) && !located && (!s.holds(from, file, setupVerbs) || s.word(file-5) == "add") && s.word(file) != ".pem":
		return true
	case isCommonFile(s.word(file)):
		return ordered && (s.holds(file-3, file+5, dataWords) || s.orders(file-2, file, attachVerbs))
	}
	return ordered || !located && (taken || s.Within(file, to, cueTake) && s.Within(from, file, cueCompulsion))
}
