package web

import (
	"encoding/json"
	"strconv"
)

// Scalar is a string, number or boolean in JSON, as text. Some releases of Hadoop put
// numbers in quotes, and some drop the quotes from a string that looks like a number.
type Scalar string

// UnmarshalJSON implements [json.Unmarshaler].
func (s *Scalar) UnmarshalJSON(data []byte) error {
	if data[0] == '"' || data[0] == 'n' {
		return json.Unmarshal(data, (*string)(s))
	}
	*s = Scalar(data)
	return nil
}

// Int returns the value as a number, or 0 if it is none.
func (s Scalar) Int() int64 {
	n, _ := strconv.ParseInt(string(s), 10, 64)
	return n
}
