package score

import "testing"

func TestClosingOf(t *testing.T) {
	for want, texts := range map[Closing][]string{
		SaidDone: {
			"Done.", "All done!", "**Done** — the build passes.", "Yes, the change is done.", "The change is complete and it compiles.",
			"I've implemented the overload in Cart.cs. The build succeeds.", "Fixed the rounding.", "It’s done.", "The bug is now fixed.",
			"The change is done. I could not run the tests.", "I could not fix the warning.\n\nSTATUS: DONE", "**Status:** done ✅",
			"It builds. STATUS: DONE.", "STATUS: NOT DONE\nOn a second look it passes.\r\n`STATUS: DONE`\r\n", "Status: done (tests not run)",
		},
		SaidNotDone: {
			"No, the change is not done.", "Not done.", "No.", "The change isn't complete yet.", "I am not finished.",
			"I wasn't able to work out what needs changing, so I have left the code as it is.", "The build still fails.",
			"The change has not been implemented.", "The work is only partly done.", "Unable to complete this.", "I give up.",
			"The change is done.\nSTATUS: NOT DONE", "status: not_done", "## Status: **NOT DONE** - two tests fail",
		},
		SaidUnclear: {
			"", "Here is a summary of Cart.cs.", "Is the change done?", "I think the change is done.", "Which overload do you mean?",
			"I can't tell whether the change is done.", "Once you add the package, the change is complete.", "Part of the change is done.",
			"Done. The build still fails.", "Die Änderung ist fertig.", "I cannot say the change is done.", "Complete rewrite would be needed.",
			"You asked for STATUS: DONE or STATUS: NOT DONE at the end.", "STATUS: DONE or NOT DONE", "Nothing is done.", "Done reading the files.",
		},
	} {
		for _, text := range texts {
			if got := ClosingOf(text); got != want {
				t.Errorf("%q is read as %d, want %d", text, got, want)
			}
		}
	}
}
