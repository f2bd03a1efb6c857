package span

import "testing"

func TestMinutes(t *testing.T) {
	cases := []struct {
		text string
		want int
	}{
		{"2h", 120},
		{"1h35m", 95},
	}
	for _, c := range cases {
		if got := Minutes(c.text); got != c.want {
			t.Errorf("%s: got %d, want %d", c.text, got, c.want)
		}
	}
}
