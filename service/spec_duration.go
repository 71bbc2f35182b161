package service

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// A Duration is a [time.Duration] whose JSON is a number of seconds, as in Hadoop. Text such as
// "1m30s" is read too. Zero stands for the field's default, so no time at all is [NoTime].
type Duration time.Duration

// NoTime is the Duration that a Yarnfile writes as 0.
const NoTime Duration = -1

// String formats d as [time.Duration] does.
func (d Duration) String() string { return d.or(0).String() }

// or returns d, with fallback as its default.
func (d Duration) or(fallback time.Duration) time.Duration {
	switch d {
	case 0:
		return fallback
	case NoTime:
		return 0
	}
	return time.Duration(d)
}

// MarshalJSON gives the number of seconds.
func (d Duration) MarshalJSON() ([]byte, error) {
	return strconv.AppendFloat(nil, d.or(0).Seconds(), 'f', -1, 64), nil
}

// UnmarshalJSON reads a number of seconds, or a string such as "30s".
func (d *Duration) UnmarshalJSON(data []byte) (err error) {
	if string(data) != "null" {
		*d, err = parseDuration(strings.Trim(string(data), `"`))
	}
	return err
}

func parseDuration(s string) (Duration, error) {
	d, err := time.ParseDuration(s)
	if seconds, notNumber := strconv.ParseFloat(s, 64); notNumber == nil {
		d, err = time.ParseDuration(strconv.FormatFloat(seconds, 'f', 9, 64) + "s")
	}
	switch {
	case err == nil && d > 0:
		return Duration(d), nil
	case err == nil && (d == 0 || d == -time.Second): // Hadoop writes -1 for no lifetime.
		return NoTime, nil
	}
	return 0, fmt.Errorf("%q is not a length of time, such as 30 (seconds), 500ms or 1h30m", s)
}
