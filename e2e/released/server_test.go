package released

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"assay/internal/fleettest"
	"assay/internal/testenv"
)

func get(t *testing.T, url string) []byte {
	t.Helper()
	response, err := http.Get(url)
	testenv.Check(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	testenv.Check(t, err)
	if response.StatusCode != http.StatusOK {
		t.Fatalf("GET %s: %s: %s", url, response.Status, body)
	}
	return body
}

func startServer(t *testing.T) (u *user, url string) {
	t.Parallel()
	u = newUser(t)
	u.Env = append(u.Env, "ASSAY_NATS_URL="+fleettest.ListenNATS(t))
	return u, u.start("serve", "--listen", "127.0.0.1:0")
}

type object = map[string]any

// openAPI lists what a document promises. References are followed, since the names of schemas are those of Go's types.
type openAPI struct {
	root  object
	lines []string
}

func routes(t *testing.T, document []byte) []string {
	var api openAPI
	testenv.Check(t, json.Unmarshal(document, &api.root))
	for path, operations := range api.root["paths"].(object) {
		for method, operation := range operations.(object) {
			route := strings.ToUpper(method) + " " + path
			api.lines = append(api.lines, route)
			api.walk(route, operation, nil)
		}
	}
	return api.lines
}

// walk follows no reference that it is already inside.
func (a *openAPI) walk(path string, node any, inside []string) {
	o, _ := node.(object)
	if ref, ok := o["$ref"].(string); ok && !slices.Contains(inside, ref) {
		var target any = a.root
		for _, key := range strings.Split(ref, "/")[1:] {
			target = target.(object)[key]
		}
		a.walk(path, target, append(slices.Clone(inside), ref))
	}
	for key, child := range o {
		list, _ := child.([]any)
		switch key {
		case "type", "format":
			a.lines = append(a.lines, fmt.Sprintf("%s %s = %v", path, key, child))
		case "schema":
			a.walk(path, child, inside)
		case "requestBody", "items", "additionalProperties":
			a.walk(path+"("+key+")", child, inside)
		case "anyOf", "oneOf", "allOf":
			for _, choice := range list {
				a.walk(path, choice, inside)
			}
		case "parameters":
			for _, p := range list {
				name := fmt.Sprint(path, " ", p.(object)["in"], ":", p.(object)["name"])
				a.lines = append(a.lines, fmt.Sprint(name, " required = ", p.(object)["required"] == true))
				a.walk(name, p, inside)
			}
		case "responses", "content", "properties":
			for name, part := range child.(object) {
				a.lines = append(a.lines, path+"."+name)
				a.walk(path+"."+name, part, inside)
			}
		case "required": // an answer always has these
			for _, name := range list {
				if !strings.Contains(path, "(requestBody)") {
					a.lines = append(a.lines, fmt.Sprint(path, ".", name, " is always there"))
				}
			}
		}
	}
}

func TestRoutesAndTheirFieldsRemain(t *testing.T) {
	_, url := startServer(t)
	today := get(t, url+"/api/v1/openapi.json")
	if *record {
		save(t, "openapi.json.gz", today)
	}
	wantAll(t, routes(t, load(t, "openapi.json.gz")), routes(t, today))
	get(t, url+"/healthz")
}

var (
	metricType  = regexp.MustCompile(`(?m)^# TYPE (assay_\w+) (\w+)$`)
	metricLine  = regexp.MustCompile(`(?m)^(assay_\w+)\{(.*)\}`)
	metricLabel = regexp.MustCompile(`(\w+)="`)
)

func TestPrometheusMetricsRemain(t *testing.T) {
	u, server := startServer(t)
	worker := u.start("worker", "--listen", "127.0.0.1:0", "--sandbox", "process")
	// The worker has no key, so the run stays active.
	u.Write(map[string]string{
		"waits.yaml": "corpus: corpus.yaml\nbudget: {usd: 1}\narms: {a: {kind: claude}}\nsuites: [{suite: localize, arms: [grep, a]}]",
	})
	follower := u.Command("run", "waits.yaml", "--fleet")
	testenv.Check(t, follower.Start())
	t.Cleanup(func() { _ = follower.Wait() })
	testenv.Eventually(t, "a job has ended", func() bool { return strings.Contains(string(get(t, worker+"/metrics")), `"retrieve"`) })
	get(t, server+"/readyz")
	get(t, server+"/api/v1/runs")

	var today []string
	for from, url := range map[string]string{"serve ": server, "worker ": worker} {
		text := string(get(t, url+"/metrics"))
		for _, found := range metricType.FindAllStringSubmatch(text, -1) {
			today = append(today, from+found[1]+" = "+found[2])
		}
		for _, found := range metricLine.FindAllStringSubmatch(text, -1) {
			for _, label := range metricLabel.FindAllStringSubmatch(found[2], -1) {
				today = append(today, from+found[1]+"{"+label[1]+"}")
			}
		}
	}
	wantAll(t, released(t, "prometheus.txt", today), today)
}
