// Package span reads durations such as "2h" and "1h15m".
package span

// Minutes is the length of a span.
func Minutes(text string) int {
	total, number := 0, 0
	for _, c := range text {
		switch c {
		case 'h':
			total += number * 60
		case 'm':
			total += number
		default:
			number = number*10 + int(c-'0')
		}
	}
	return total
}
