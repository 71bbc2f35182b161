package statuspage

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func render(t *testing.T, page Page) string {
	w := httptest.NewRecorder()
	Handler("/key/", func() Page { return page }, nil).ServeHTTP(w, httptest.NewRequest(http.MethodGet, "/key", nil))
	require.Equal(t, http.StatusOK, w.Code, w.Body)
	return w.Body.String()
}

func TestAllTextStaysText(t *testing.T) {
	const markup = `"><img src=x>`
	html := render(t, Page{
		Groups:    []Group{{Name: markup, State: markup}},
		Workers:   []Worker{{Host: markup, Group: markup, Work: markup, Logs: "javascript:alert(1)"}},
		Excluded:  []string{markup},
		Incidents: []Incident{{Text: markup + "\n" + markup + "\xff\x1b"}},
	})
	assert.Equal(t, 8, strings.Count(html, "&lt;img src=x&gt;"))
	for _, raw := range []string{"<img", "javascript:", "\xff", "\x1b"} {
		assert.NotContains(t, html, raw)
	}
}

func TestALargeApplicationHasAShortPage(t *testing.T) {
	html := render(t, Page{Workers: make([]Worker, 2000)})
	assert.Contains(t, html, "Workers (2,000)")
	assert.Equal(t, maxRows, strings.Count(html, "<tr><td>"))
}

func TestALongSeriesStaysShortAndKeepsItsRates(t *testing.T) {
	var s Series
	start, count := time.Unix(0, 0), 0
	s.Add(start, 0)
	assert.Nil(t, s.Chart())
	for second := 1; second <= 100_000; second++ {
		if count += 5; second <= 50_000 {
			count += 15
		}
		s.Add(start.Add(time.Duration(second)*time.Second), count)
	}
	chart := s.Chart()
	assert.InDelta(t, 90, len(chart.Bars), 30)
	assert.Equal(t, []string{"20", "5.00"}, []string{chart.Peak, chart.Latest})
	assert.Equal(t, start, chart.From)
	assert.InDelta(t, 25, chart.Bars[len(chart.Bars)-1].Height, 0)
}
