package trx

import (
	"strings"
	"testing"

	protobuf "google.golang.org/protobuf/proto"

	"assay/proto"
)

// No report passes a test that it does not name, and every grade can be stored.
func FuzzReport(f *testing.F) {
	f.Add(written("net10.0", "Completed", "", "Adds(1)=Passed", "Adds(2)=Passed"))
	f.Add(written("net8.0", "Failed", "aborted", "Adds=Failed", "Other=NotExecuted"))
	f.Add(`<testsuites><testsuite><testcase classname="N.C" name="Adds"><failure message="why"/></testcase></testsuite></testsuites>`)
	f.Fuzz(func(t *testing.T, text string) {
		run := Run{Report: readWritten(t, text)}
		grade := run.Grade(&proto.TestProject{Expected: []*proto.ExpectedTest{{Name: "N.C.Adds", Cases: 1}}})
		if grade.Passed && !strings.Contains(text, "Adds") && !strings.Contains(text, "&#") {
			t.Fatal("it passed")
		}
		if _, err := protobuf.Marshal(grade); err != nil {
			t.Fatal(err)
		}
	})
}
