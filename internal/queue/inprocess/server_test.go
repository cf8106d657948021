package inprocess

import "testing"

func TestNATSListensNowhere(t *testing.T) {
	n, err := Start(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer n.Close()
	if s := n.server; s.Addr() != nil || s.MonitorAddr() != nil || s.ClusterAddr() != nil || s.ProfilerAddr() != nil {
		t.Errorf("it listens: %+v", s.PortsInfo(0))
	}
}
