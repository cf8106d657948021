package docker

import (
	"context"

	"assay/worker/sandbox"
)

// residentScript prints the peak of each of the subject's processes, and resets it. It starts no program,
// so it works in any image.
const residentScript = `for p in /proc/[0-9]*; do
	[ -O "$p/status" ] || continue
	while read -r line; do case $line in VmHWM:*) echo "$line" ;; esac; done <"$p/status"
	echo 5 >"$p/clear_refs"
done`

func (b *box) TakeResident(ctx context.Context) int64 {
	r, _ := sandbox.Run(ctx, b, sandbox.Cmd{Argv: []string{"/bin/sh", "-c", residentScript}}, engineTimeout)
	return sandbox.Largest("VmHWM", string(r.Stdout))
}
