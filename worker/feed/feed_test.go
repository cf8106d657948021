package feed

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const config = `<?xml version="1.0" encoding="utf-16"?>
<configuration>
  <packageSources>
    <add key="dropped" value="https://dropped.test/index.json" />
    <clear/>
    <!-- <add key="remark" value="https://remark.test/index.json" /> -->
    <add value='https://me:secret@mirror.test/index.json?a=1&amp;b=2' key='mirror' protocolVersion="3"></add>
    <add key="near" value="..\packages" />
    <add key="off" value="/off" />
  </packageSources>
  <disabledPackageSources><add key="off" value="true" /></disabledPackageSources>
  <packageSourceCredentials><mirror><add key="ClearTextPassword" value="a&amp;b" /></mirror></packageSourceCredentials>
</configuration>`

func TestReadsAndRewritesAConfiguration(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(config, "\n", "\r\n"))
	for _, text := range []string{config, "\uFEFF" + config, utf16} {
		c, err := Parse(text, "/repo/src")
		if err != nil {
			t.Fatal(err)
		}
		feeds := c.Feeds()
		if len(feeds) != 2 || feeds[1] != (Feed{"near", "/repo/packages"}) || !c.Clears || fmt.Sprint(c.Passwords) != "[a&b]" {
			t.Fatalf("read %+v", c)
		}
		if said := feeds[0].String(); !strings.Contains(said, "mirror.test/index.json") || strings.Contains(said, "secret") ||
			strings.Contains(said, "a=1") {
			t.Errorf("named as %s", said)
		}
		moved, err := Parse(c.Alone(map[string]string{feeds[0].Location: "/a & b"}), "/repo/src")
		if err != nil || fmt.Sprint(moved.Feeds()) != `["mirror" (/a & b) "near" (/repo/packages)]` {
			t.Errorf("moved to %v, %v", moved, err)
		}
	}
	for _, text := range []string{"", "feeds: [a]", "<configuration><packageSources>"} {
		if _, err := Parse(text, "/"); err == nil {
			t.Errorf("%q is taken for a configuration", text)
		}
	}
}

func TestAsksAServerOnce(t *testing.T) {
	var asked atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked.Add(1)
		w.WriteHeader(map[string]int{"/up": http.StatusOK, "/private": http.StatusUnauthorized, "/gone": http.StatusNotFound}[r.URL.Path])
	}))
	defer server.Close()
	var c Checker
	for range 3 {
		for path, want := range map[string]string{"/up": "<nil>", "/private": "<nil>", "/gone": "HTTP 404 Not Found"} {
			if got := c.Problem(t.Context(), Feed{Location: server.URL + path}); fmt.Sprint(got) != want {
				t.Errorf("%s: %v, want %s", path, got, want)
			}
		}
	}
	private, refused := Feed{Location: server.URL + "/private"}, errors.New("wrong password")
	c.Failed(private, refused)
	if got := c.Problem(t.Context(), private); !errors.Is(got, refused) || asked.Load() != 3 {
		t.Errorf("%v after %d requests, want the restore's finding after 3", got, asked.Load())
	}
}
