package arm

import (
	"encoding/json"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
)

// maxNumbers is how many numbers of one output become metrics.
const maxNumbers = 100

var metricKey = regexp.MustCompile(`^[\w-]{1,60}$`)

// numbersIn returns the numbers of the JSON object that an output is or ends in, by their keys joined
// with dots, outer ones first. Lists are passed over, as are negative numbers, which no metric can be.
func numbersIn(output []byte) map[string]float64 {
	text := strings.TrimLeft(decode(output), " \t\r\n➜")
	var object map[string]any
	if json.Unmarshal([]byte(text), &object) != nil {
		if last := strings.LastIndex(text, "\n{"); last < 0 || json.Unmarshal([]byte(text[last:]), &object) != nil {
			return nil
		}
	}
	type level struct {
		prefix string
		object map[string]any
	}
	numbers := map[string]float64{}
	for queue := []level{{"", object}}; len(queue) > 0; queue = queue[1:] {
		at := queue[0]
		for _, key := range slices.Sorted(maps.Keys(at.object)) {
			if !metricKey.MatchString(key) || len(numbers) == maxNumbers {
				continue
			}
			switch value := at.object[key].(type) {
			case map[string]any:
				queue = append(queue, level{at.prefix + key + ".", value})
			case float64:
				if value >= 0 && value <= math.MaxInt64 { // beyond that, a variance could overflow
					numbers[at.prefix+key] = value
				}
			}
		}
	}
	return numbers
}
