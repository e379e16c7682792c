package duck

import (
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A leading zero makes a code, not a number.
var numberText = regexp.MustCompile(`^(-?)(0|[1-9]\d*)(?:\.(\d+))?(?:[eE]([+-]?\d{1,9}))?$`)

func normalNumber(text string) string {
	parts := numberText.FindStringSubmatch(text)
	if parts == nil {
		if text == "-nan" {
			text = "nan"
		}
		return "'" + text
	}
	digits := strings.TrimLeft(parts[2]+parts[3], "0")
	significant := strings.TrimRight(digits, "0")
	if significant == "" {
		return "0"
	}
	exponent, _ := strconv.Atoi(parts[4])
	return parts[1] + significant + "e" + strconv.Itoa(exponent-len(parts[3])+len(digits)-len(significant))
}

func normalJSON(text string) string {
	if !json.Valid([]byte(text)) {
		return "'" + text
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	normal := normalJSONValue(decoder)
	// Go reads every lone surrogate as U+FFFD, which would hide a change from one to another.
	if strings.Count(normal, "\uFFFD") > strings.Count(text, "\uFFFD") {
		return "'" + text
	}
	return normal
}

// normalJSONValue reads one value of a valid text. Members that repeat a name are all kept, in order.
func normalJSONValue(decoder *json.Decoder) string {
	token, _ := decoder.Token()
	switch value := token.(type) {
	case json.Delim:
		var members [][2]string
		for decoder.More() {
			name := ""
			if value == '{' {
				name = normalJSONValue(decoder)
			}
			members = append(members, [2]string{name, normalJSONValue(decoder)})
		}
		_, _ = decoder.Token()
		slices.SortStableFunc(members, func(a, b [2]string) int { return strings.Compare(a[0], b[0]) })
		var out strings.Builder
		out.WriteRune(rune(value))
		for _, member := range members {
			out.WriteString(member[0] + ":" + member[1] + ",")
		}
		return out.String() + ")"
	case json.Number:
		return normalNumber(string(value))
	case string:
		return strconv.Quote(value)
	case bool:
		return strconv.FormatBool(value)
	}
	return "null"
}
