package dashboard

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"assay/internal/fault"
	"assay/internal/ledger"
	"assay/proto"
	"assay/results"
	"assay/results/score"
)

// param returns a parameter of the URL, fit for the ledger.
func param(r *http.Request, name string) string { return proto.Text(r.URL.Query().Get(name)) }

// with returns a link to the same page with some parameters changed, given as names and values in turn.
func with(u *url.URL, changes ...string) string {
	query := u.Query()
	for pair := range slices.Chunk(changes, 2) {
		query.Set(pair[0], pair[1])
	}
	return "?" + query.Encode()
}

func oneOf(name, value string, allowed []string) error {
	if value != "" && !slices.Contains(allowed, value) {
		return fault.Inputf("%s must be one of %s, not %q", name, strings.Join(allowed, ", "), value)
	}
	return nil
}

// choice is the suite and the metric that a URL asks for, and the others that it could.
type choice struct {
	Suite           *results.Suite
	Metric          score.Metric
	Suites, Metrics []string

	deciding score.Metric
}

// choose has no Suite if no suite of the run has arms and metrics. A metric that the suite lacks gives way
// to the deciding one, since a form that changes the suite still names the metric of the last.
func choose(r *http.Request, suites []results.Suite) (c choice, err error) {
	wanted := param(r, "suite")
	for i, suite := range suites {
		if len(suite.Arms) == 0 || len(suite.Scorer.Headline) == 0 {
			continue
		}
		c.Suites = append(c.Suites, suite.Name)
		if c.Suite == nil && (wanted == "" || wanted == suite.Name) {
			c.Suite = &suites[i]
		}
	}
	if c.Suite == nil {
		if wanted != "" {
			err = fmt.Errorf("suite %q %w among those of the run that compare arms", wanted, ledger.ErrNotFound)
		}
		return c, err
	}
	for _, m := range c.Suite.Scorer.Metrics {
		deciding := m.Name == c.Suite.Scorer.Headline[0]
		if deciding {
			c.deciding = m
		} else if !slices.ContainsFunc(c.Suite.Arms, func(a results.Arm) bool { return a.Metrics[m.Name].N > 0 }) {
			continue
		}
		c.Metrics = append(c.Metrics, m.Name)
		if m.Name == param(r, "metric") || (deciding && c.Metric.Name == "") {
			c.Metric = m
		}
	}
	return c, nil
}

// chooseArm returns a suite's arms, and the one that a URL asks for. As with a metric, one that the suite lacks gives way.
func chooseArm(r *http.Request, s *results.Suite) (arms []string, chosen string) {
	for _, arm := range s.Arms {
		arms = append(arms, arm.Arm)
		if arm.Arm == param(r, "arm") {
			chosen = arm.Arm
		}
	}
	return arms, chosen
}

const rowsPerPage = 50

type paging struct {
	// First and Last number the page's rows among the Found.
	First, Last, Found int
	Previous, Next     string
}

// paginate returns the rows of the page that a URL asks for.
func paginate[Row any](r *http.Request, found []Row) ([]Row, paging, error) {
	number, err := strconv.Atoi(cmp.Or(param(r, "page"), "1"))
	if err != nil || number < 1 {
		return nil, paging{}, fault.Inputf("page must be a number from 1, not %q", param(r, "page"))
	}
	last := max(len(found)-1, 0)/rowsPerPage + 1
	number = min(number, last)
	p := paging{First: (number-1)*rowsPerPage + 1, Last: min(number*rowsPerPage, len(found)), Found: len(found)}
	if number > 1 {
		p.Previous = with(r.URL, "page", strconv.Itoa(number-1))
	}
	if number < last {
		p.Next = with(r.URL, "page", strconv.Itoa(number+1))
	}
	return found[p.First-1 : p.Last], p, nil
}
