// Package feed reads NuGet configurations, and finds out which of their feeds answer.
package feed

import (
	"encoding/xml"
	"errors"
	"fmt"
	"html"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"assay/internal/fault"
	"assay/internal/git"
)

// Gallery is the configuration of a worker that has none of its own.
const Gallery = `<configuration>
  <packageSources><clear /><add key="nuget.org" value="https://api.nuget.org/v3/index.json" /></packageSources>
  <packageSourceMapping><clear /></packageSourceMapping>
  <disabledPackageSources><clear /></disabledPackageSources>
  <fallbackPackageFolders><clear /></fallbackPackageFolders>
</configuration>`

// Feed is a source of packages.
type Feed struct {
	// Name is its key in the configuration.
	Name string
	// Location is a URL, or a folder's absolute path.
	Location string
}

var webAddress = regexp.MustCompile(`(?i)^https?://`)

// IsFolder reports whether the feed is a folder and no server.
func (f Feed) IsFolder() bool { return !webAddress.MatchString(f.Location) }

// String names the feed for a user, without the credentials that its URL may have.
func (f Feed) String() string {
	location, _, _ := strings.Cut(git.Redact(f.Location), "?")
	if f.Name == "" {
		return location
	}
	return fmt.Sprintf("%q (%s)", f.Name, location)
}

// Config is a NuGet.Config.
type Config struct {
	// Clears says that it drops the feeds of the configurations above it.
	Clears bool
	// Passwords are those of its credentials.
	Passwords []string

	text    string
	entries []entry
	// opened is where the contents of packageSources begin, or 0 if it has none.
	opened   int
	disabled []string
}

// entry is a feed, and where its start tag stands in the text.
type entry struct {
	Feed
	from, to int
}

// Load reads a worker's configuration, or returns [Gallery] if file is "".
func Load(file string) (*Config, error) {
	if file == "" {
		return Parse(Gallery, "")
	}
	data, readErr := os.ReadFile(file)
	file, err := filepath.Abs(file)
	err = errors.Join(readErr, err)
	if err != nil {
		return nil, fault.Inputf("ASSAY_NUGET_CONFIG: %w", err)
	}
	c, err := Parse(string(data), filepath.Dir(file))
	if err != nil {
		return nil, fault.Inputf("ASSAY_NUGET_CONFIG: %s is not a NuGet configuration: %w", file, err)
	}
	return c, nil
}

var declaration = regexp.MustCompile(`^\s*<\?xml[^>]*>`)

// Parse reads a configuration that lies in dir.
func Parse(text, dir string) (*Config, error) {
	text, _, err := transform.String(unicode.BOMOverride(transform.Nop), text)
	if err != nil {
		return nil, err
	}
	c := &Config{text: declaration.ReplaceAllString(text, "")} // which may name the encoding that it no longer has
	decoder := xml.NewDecoder(strings.NewReader(c.text))
	var open []string
	for rooted := false; ; {
		from := int(decoder.InputOffset())
		token, err := decoder.Token()
		switch {
		case errors.Is(err, io.EOF) && !rooted:
			return nil, errors.New("it has no <configuration> element")
		case errors.Is(err, io.EOF):
			return c, nil
		case err != nil:
			return nil, err
		}
		switch element := token.(type) {
		case xml.StartElement:
			open = append(open, strings.ToLower(element.Name.Local))
			rooted = rooted || open[0] == "configuration"
			c.read(strings.Join(open[1:], "/"), element, dir, from, int(decoder.InputOffset()))
		case xml.EndElement:
			open = open[:len(open)-1]
		}
	}
}

func (c *Config) read(at string, element xml.StartElement, dir string, from, to int) {
	given := map[string]string{}
	for _, attribute := range element.Attr {
		given[strings.ToLower(attribute.Name.Local)] = attribute.Value
	}
	switch key, value := given["key"], given["value"]; {
	case at == "packagesources" && !strings.HasSuffix(c.text[:to], "/>"):
		c.opened = to
	case at == "packagesources/clear":
		c.Clears, c.entries = true, nil
	case at == "packagesources/add":
		c.entries = append(c.entries, entry{Feed{key, locate(value, dir)}, from, to})
	case at == "disabledpackagesources/add":
		c.disabled = append(c.disabled, key)
	case strings.HasSuffix(strings.ToLower(key), "password") && value != "":
		c.Passwords = append(c.Passwords, value)
	}
}

func locate(value, dir string) string {
	value = strings.TrimSpace(value)
	if webAddress.MatchString(value) {
		return value
	}
	value = strings.ReplaceAll(strings.TrimPrefix(value, "file://"), `\`, "/")
	if filepath.IsAbs(value) {
		return filepath.Clean(value)
	}
	return filepath.Join(dir, value)
}

// Feeds lists those that are not disabled.
func (c *Config) Feeds() []Feed {
	var feeds []Feed
	for _, e := range c.entries {
		if !slices.Contains(c.disabled, e.Name) {
			feeds = append(feeds, e.Feed)
		}
	}
	return feeds
}

var valueAttribute = regexp.MustCompile(`(?i)\svalue\s*=\s*("[^"]*"|'[^']*')`)

// Moved returns the configuration with some feeds at other locations, given by their present ones.
// They keep their names, so its source mapping and credentials still apply.
func (c *Config) Moved(to map[string]string) string {
	text := c.text
	for _, e := range slices.Backward(c.entries) {
		if location, ok := to[e.Location]; ok {
			tag := valueAttribute.ReplaceAllLiteralString(text[e.from:e.to], ` value="`+html.EscapeString(location)+`"`)
			text = text[:e.from] + tag + text[e.to:]
		}
	}
	return text
}

// Alone is [Config.Moved] for a configuration that must inherit no feed.
func (c *Config) Alone(to map[string]string) string {
	text := c.Moved(to)
	if c.opened == 0 {
		return text
	}
	return text[:c.opened] + "<clear />" + text[c.opened:]
}
