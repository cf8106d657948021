package score

import (
	"regexp"
	"strings"
)

// Closing is what an agent's last message says of its work.
type Closing int

// A rollout that a limit stopped has no last message, and so says nothing.
const (
	SaidNothing Closing = iota
	SaidDone
	SaidNotDone
	SaidUnclear
)

const (
	// work is what a claim or an admission is about, and finished what a claim says of it.
	work     = `(?:changes?|work|task|fix|implementation|feature|refactoring|job|everything|it|that|this)`
	finished = `(?:done|completed?|finished|implemented|fixed|resolved|in place)`
	adverbs  = `(?:(?:now|all|fully|successfully|already|yet|really|quite|entirely|completely|also|still) )*`
	finish   = `(?:fix|finish|complete|implement|solve|resolve|get|make|do|proceed|work out|figure out|find)`
)

var (
	emphasis = strings.NewReplacer("*", "", "`", "", "__", "", "’", "'", "\r", "")
	// statusLine may stand after a sentence. What follows its verdict must be set off, as a remark is.
	statusLine = regexp.MustCompile(`(?im)(?:^|[.!] )[^\pL\n]*status ?[:=][^\pL\n]*(not[ _-]?done|done)[^\pL\n]*?(?:$|[.,;(—–]| - )`)
	sentence   = regexp.MustCompile(`(?:[^.!?\n]|[.!?][^\s.!?])+[.!?]*`)

	claim = regexp.MustCompile(`(?i)^\PL*(?:yes\PL+)?(?:all )?(?:done|completed?|finished|fixed)(?: ?[^\pL\pN ]|$)|` +
		`\b(?:` + work + `|bug|issue|problem)(?: is| are| has been| have been|'s) ` + adverbs + finished + `\b|` +
		`^\PL*(?:yes\PL+)?(?:I(?:'ve| have)? )?` + adverbs +
		`(?:fixed|implemented|completed|finished|resolved|made) (?:it|the|this|that|all)\b|` +
		`\bI(?:'m| am) ` + adverbs + `(?:done|finished)\b`)
	// hedge makes a sentence no claim.
	hedge = regexp.MustCompile(`(?i)\?|\b(?:whether|if|once|until|unless|before|should|would|might|may|maybe|probably|hopefully|` +
		`think|believe|sure|unclear|doubt|(?:say|tell|confirm|claim) (?:that )?(?:the |` + work + `)|mostly|almost|nearly|part of|half|except)\b`)
	admission = regexp.MustCompile(`(?i)^\PL*(?:no\PL*$|(?:no\PL+)?not ` + adverbs + finished + `\b)|` +
		`\b(?:` + work + `|bug|issue|problem|I)(?: is| are| was| has| have| am|'s|'m|'ve)?(?: still)?(?: not|n't) (?:yet )?(?:been )?` +
		adverbs + finished + `\b|` +
		`\b` + work + `(?: is| are| remains?|'s) (?:still )?(?:incomplete|unfinished|only part(?:ial)?ly)|` +
		`(?:^\PL*|\bI(?:'m| am| was| have)? )(?:could ?n[o']t|can ?not|can't|unable to|(?:not|wasn't|haven't been) able to|failed to|` +
		`did ?n[o']t manage to) ` + finish + `\b|\bI (?:give|gave) up\b|` +
		`\b(?:build|tests?) (?:(?:is|are) )?still (?:fail|broken|red\b)|` +
		`\b(?:build|tests?|code) (?:still )?do(?:es)? ?n[o']t (?:compile|build|pass)\b`)
)

// ClosingOf reads an agent's last message. Its last status line decides. Without one, it is done only if a sentence
// plainly says so and none admits a failure, and unclear if it has both or neither.
func ClosingOf(text string) Closing {
	text = emphasis.Replace(text)
	if lines := statusLine.FindAllStringSubmatch(text, -1); lines != nil {
		if strings.EqualFold(lines[len(lines)-1][1], "done") {
			return SaidDone
		}
		return SaidNotDone
	}
	claims, admits := false, false
	for _, s := range sentence.FindAllString(text, -1) {
		s = strings.TrimSpace(s)
		admitted := admission.MatchString(s)
		claims = claims || (!admitted && claim.MatchString(s) && !hedge.MatchString(s))
		admits = admits || admitted
	}
	switch {
	case claims == admits:
		return SaidUnclear
	case claims:
		return SaidDone
	}
	return SaidNotDone
}
