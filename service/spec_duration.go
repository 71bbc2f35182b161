package service

import (
	"bytes"
	"fmt"
	"strconv"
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
func (d *Duration) UnmarshalJSON(data []byte) error {
	if string(data) == "null" {
		return nil
	}
	return d.UnmarshalText(bytes.Trim(data, `"`))
}

// UnmarshalText reads a number of seconds, or what [time.ParseDuration] does.
func (d *Duration) UnmarshalText(text []byte) error {
	withUnit := string(text)
	if seconds, err := strconv.ParseFloat(withUnit, 64); err == nil {
		withUnit = strconv.FormatFloat(seconds, 'f', 9, 64) + "s"
	}
	switch parsed, err := time.ParseDuration(withUnit); {
	case err == nil && parsed > 0:
		*d = Duration(parsed)
	case err == nil && (parsed == 0 || parsed == -time.Second): // Hadoop writes -1 for no lifetime.
		*d = NoTime
	default:
		return fmt.Errorf("%.40q is not a length of time, such as 30 (seconds), 500ms or 1h30m", text)
	}
	return nil
}
