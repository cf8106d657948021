package swebench

import (
	"encoding/json"
	"testing"

	"assay/internal/strict"
	"assay/internal/testenv"
)

func TestPublishedFilesLoadAsTheyAre(t *testing.T) {
	text, err := strict.ReadText(testenv.Shared(t, "swebench", "verified-100.jsonl"), strict.MaxInput)
	testenv.Check(t, err)
	if instances, err := Instances("verified", text); err != nil || len(instances) != 100 || !Knows(text) {
		t.Errorf("%d instances, %v", len(instances), err)
	}
	for file, want := range map[string][3]int{"vexp-predictions.jsonl": {100, 0, 1}, "sweagent-gpt4-predictions.jsonl": {299, 3, 15}} {
		read, err := ReadPredictions(testenv.Shared(t, "swebench", file))
		testenv.Check(t, err)
		got := [3]int{len(read.Patches), len(read.Repeated)}
		for _, patch := range read.Patches {
			if patch == "" {
				got[2]++
			}
		}
		if got != want {
			t.Errorf("%s: all, repeated and empty are %v, want %v", file, got, want)
		}
	}
}

func TestTextKeepsEveryByte(t *testing.T) {
	for written, want := range map[string]Text{
		`"caf\udce9\n"`: "caf\xe9\n", `"\ud83d\udce9\uDCFF"`: "📩\xff", `"\\udce9 \"\u0000\r"`: "\\udce9 \"\x00\r", `null`: "",
	} {
		var got, again Text
		testenv.Check(t, json.Unmarshal([]byte(written), &got))
		data, err := json.Marshal(got)
		testenv.Check(t, err)
		testenv.Check(t, json.Unmarshal(data, &again))
		if got != want || again != want {
			t.Errorf("%s is %q, and then %q", written, got, again)
		}
	}
}
