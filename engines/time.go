package engines

import (
	"strings"
	"time"
)

// ParseTime reads an ISO date, or a date and time. One with no zone is taken to be in the given one.
func ParseTime(text string, zone *time.Location) (time.Time, bool) {
	text = strings.Replace(strings.TrimSpace(text), "T", " ", 1)
	for _, clock := range []string{"", " 15:04", " 15:04:05"} {
		for _, offset := range []string{"", "Z07:00", "Z0700", "Z07", " Z07:00", " Z0700"} {
			if clock == "" && offset != "" {
				break
			}
			if moment, err := time.ParseInLocation(time.DateOnly+clock+offset, text, zone); err == nil {
				return moment, true
			}
		}
	}
	return time.Time{}, false
}
