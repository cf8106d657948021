package corpus

import (
	"regexp"
	"strings"

	"assay/proto"
)

var (
	// topicWord takes each character of a script without spaces as a word.
	topicWord = regexp.MustCompile(`[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|[^\PL\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]+`)
	// vague words could describe any change.
	vague = regexp.MustCompile(`(?i)^(?:(?:add|adjust|clean|correct|tweak|refactor|review|comment|conflict|test|` +
		`implement|support|request)(?:s|ed|ing)?|` +
		`(?:chang|improv|updat|resolv|merg|rebas|remov|enhanc|relat)(?:e|es|ed|ing|ements?)|` +
		`addressing|feedback|suggestions?|nits?|code|unit|` +
		`failing|broken|build|problems?|stuff|things?|more|some|few|several|various|small|little|other|further|additional|new|better|` +
		`initial|final|up|in|on|from|with|after|per|as|by|an|it|this|that|chore|pull|typos?)$`)
)

// IsThin reports whether a text is unlikely to tell a subject what behaviour is wanted: it says nothing,
// or has no more than one word that names a topic, as "Security improvements" has.
func IsThin(text string) bool {
	topics := map[string]bool{}
	for _, w := range topicWord.FindAllString(reference.ReplaceAllString(text, ""), -1) {
		if !filler.MatchString(w) && !vague.MatchString(w) {
			topics[strings.ToLower(w)] = true
		}
		if len(topics) > 1 {
			return SaysNothing(text)
		}
	}
	return true
}

// AsksNothing reports whether the text of a change's task says nothing, so that a loop suite does not ask it.
// A statement is taken at its author's word.
func AsksNothing(t *proto.Task) bool { return !t.HasStatement() && SaysNothing(t.Query) }
