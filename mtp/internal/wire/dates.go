package wire

import "time"

// dateLayout has no zone, which stands for the device's own. That is taken to be the computer's.
const dateLayout = "20060102T150405"

// FormatDate writes a date as devices do.
func FormatDate(t time.Time) string { return t.Local().Format(dateLayout) }

// ParseDate also takes tenths of a second and a zone. It returns the zero time
// for what is no date, which includes 1970's first moment in any zone.
func ParseDate(text string) time.Time {
	for _, layout := range []string{dateLayout, dateLayout + "Z0700"} {
		t, err := time.ParseInLocation(layout, text, time.Local)
		if err == nil && t.After(time.Unix(0, 0).AddDate(0, 0, 2)) {
			return t
		}
	}
	return time.Time{}
}
