package meter

import (
	"os"
	"runtime"
	"strconv"
	"strings"

	"assay/proto"
	"assay/worker/sandbox"
)

// Machine describes what this worker runs on. Only Linux tells its processor, memory and load.
func Machine() *proto.Machine {
	read := func(name string) string {
		data, _ := os.ReadFile("/proc/" + name)
		return proto.Text(string(data))
	}
	m := &proto.Machine{
		System: runtime.GOOS + "/" + runtime.GOARCH, Cores: int32(runtime.GOMAXPROCS(0)),
		MemoryBytes: sandbox.Largest("MemTotal", read("meminfo")),
	}
	for line := range strings.Lines(read("cpuinfo")) {
		if key, value, _ := strings.Cut(line, ":"); strings.TrimSpace(key) == "model name" {
			m.Processor = strings.TrimSpace(value)
		}
	}
	first, _, _ := strings.Cut(read("loadavg"), " ")
	if load, err := strconv.ParseFloat(first, 64); err == nil {
		m.Load = &load
	}
	return m
}
