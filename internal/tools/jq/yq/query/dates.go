package query

import (
	"cmp"
	"math"
	"strconv"
	"time"

	"github.com/whelk-sh/whelk/internal/datetime"
	"github.com/whelk-sh/whelk/internal/tools/jq/yq/tree"
)

func (s scope) timeLayout() string { return cmp.Or(s.layout, time.RFC3339) }

func (s scope) parseTime(text string) (time.Time, error) {
	t, err := time.ParseInLocation(s.timeLayout(), text, time.UTC)
	if err != nil && s.layout == "" {
		return time.Parse(time.DateOnly, text)
	}
	return t, err
}

func (s scope) isTime(n *tree.Node) bool {
	if n.Type() != tree.Timestamp && (s.layout == "" || n.Type() != tree.Str) {
		return false
	}
	_, err := s.parseTime(n.Value)
	return err == nil
}

func (s scope) time(n *tree.Node) time.Time {
	t, err := s.parseTime(n.Value)
	if err != nil {
		tree.Failf("could not parse datetime of [%s] using layout [%s]: %v", n.Where(), s.timeLayout(), err)
	}
	return t
}

func (q *Query) shift(s scope, n, by *tree.Node, back bool) *tree.Node {
	duration, err := time.ParseDuration(by.Value)
	if err != nil {
		tree.Failf("unable to parse duration [%s]: %v", by.Value, err)
	}
	if back {
		duration = -duration
	}
	return q.restated(n, n.Tag, s.time(n).Add(duration).Format(s.timeLayout()))
}

func withLayout(q *Query, s scope, e *Expr) []*tree.Node {
	s.layout = q.argument(s, e.args[0])
	return q.eval(s, e.args[1])
}

func now(q *Query, s scope, _ *Expr) []*tree.Node {
	return q.literals(s, tree.Timestamp, q.call.Sys.Now().In(q.zone("Local")).Format(time.RFC3339))
}

func (q *Query) zone(name string) *time.Location {
	if name == "Local" {
		return datetime.Zone(q.call.Getenv("TZ"))
	}
	zone := datetime.Zone(name)
	if zone.String() != name && name != "" {
		tree.Failf("could not load tz [%s]: unknown time zone %[1]s", name)
	}
	return zone
}

// convertTime is tz, format_datetime, from_unix and to_unix.
func convertTime(q *Query, s scope, e *Expr, n *tree.Node) *tree.Node {
	var text string
	switch e.name {
	case "tz":
		text = s.time(n).In(q.zone(q.argument(s, e.args[0]))).Format(s.timeLayout())
	case "formatdatetime":
		text = s.time(n).Format(q.argument(s, e.args[0]))
	case "tounix":
		text = strconv.FormatInt(s.time(n).Unix(), 10)
	default:
		if !n.IsNumber() {
			tree.Failf("from_unix only works on numbers, found %s instead", n.Tag)
		}
		text = time.Unix(int64(math.Floor(n.Float())), 0).In(q.zone("Local")).Format(time.RFC3339)
	}
	result := q.Text(text).PlaceAt(n)
	result.Tag = tree.Resolve(text)
	return result
}
