package fleettest_test

import (
	"bytes"
	"context"
	"strings"
	"testing"

	"assay/proto"
	"assay/results/report"
	"assay/worker/attempt"
)

func TestLostVerificationsLeaveARunIncompleteAndNameTheirFix(t *testing.T) {
	f := newLoopFleet(t)
	f.script.Do = func(context.Context, *attempt.Attempt) (*proto.Outcome, error) {
		return &proto.Outcome{Class: proto.Class_CLASS_LOST, Reason: proto.ReasonFeed, Detail: "the feed extra does not answer"}, nil
	}
	for _, suite := range []string{"{suite: verify}", "{suite: loop, arms: [gold]}", "{suite: loop, arms: [gold], tasks: 1}"} {
		card := f.run("attempts: 1\nsuites: [" + suite + "]")
		var text bytes.Buffer
		report.Repeat(&text, card, false)
		_, end, _ := strings.Cut(text.String(), "by cause\n")
		mentions(t, end, "2 rejected (no-tests)", "unverified (feed-unreachable)", "the feed extra", "ASSAY_NUGET_MODE=replace")
		if card.Complete() {
			t.Errorf("%s counts as complete", suite)
		}
	}
}

func TestAVerificationNamesTheLanguageThatStoodIn(t *testing.T) {
	f := newLoopFleet(t)
	f.script.Do = func(context.Context, *attempt.Attempt) (*proto.Outcome, error) {
		return &proto.Outcome{Class: proto.Class_CLASS_SCORED, Verification: &proto.Verification{NewApi: true, Language: "10"}}, nil
	}
	f.says(f.run("suites: [{suite: verify}]"), "valid, new-api, as C# 10")
}
