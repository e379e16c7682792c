package restapi

import (
	"net/http"
	"time"

	"lookback/engines/errs"
)

// noteClock keeps the Date of a reply, which is all that the protocol shows of the catalog's clock.
func (c *Client) noteClock(response *http.Response) {
	date, _ := http.ParseTime(response.Header.Get("Date"))
	c.date.Store(&date)
}

// Now is the catalog's clock at its latest reply, to the second.
func (c *Client) Now() (time.Time, error) {
	if date := c.date.Load(); date != nil && !date.IsZero() {
		return *date, nil
	}
	return time.Time{}, errs.New(errs.Unsupported, "the catalog's replies have no Date header, and a team needs its clock to take turns; have the catalog, or a proxy in front of it, send one")
}
