package text

import "fmt"

// Size returns a count of bytes as people read it, such as 12 B or 1.5 MiB.
func Size(bytes int64) string {
	if bytes < 1024 {
		return fmt.Sprintf("%d B", bytes)
	}
	scaled, unit := float64(bytes)/1024, 0
	for ; scaled >= 1024; unit++ {
		scaled /= 1024
	}
	return fmt.Sprintf("%.1f %ciB", scaled, "KMGTPE"[unit])
}
