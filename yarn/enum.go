package yarn

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// enumName looks value up in names, which start at zero. A newer Hadoop's value prints as its number.
func enumName[E ~int | ~int32](value E, names ...string) string {
	if value >= 0 && int(value) < len(names) {
		return names[value]
	}
	return strconv.Itoa(int(value))
}

// setEnum reads what [enumName] writes, in either case.
func setEnum[E ~int | ~int32](value *E, text []byte, names []string) error {
	n := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, string(text)) })
	if n < 0 {
		var err error
		if n, err = strconv.Atoi(string(text)); err != nil || int(E(n)) != n {
			return fmt.Errorf("%.40q is not a %T: use a number, or one of %s", text, *value, strings.Join(names, ", "))
		}
	}
	*value = E(n)
	return nil
}

// setEnumJSON also takes a bare number, which encoding/json refuses for a type that reads text.
func setEnumJSON[E ~int | ~int32](value *E, data []byte, names []string) error {
	text := string(data)
	if text == "null" {
		return nil
	}
	if strings.HasPrefix(text, `"`) {
		if err := json.Unmarshal(data, &text); err != nil {
			return err
		}
	}
	return setEnum(value, []byte(text), names)
}
