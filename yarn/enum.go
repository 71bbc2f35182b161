package yarn

import "strconv"

// enumName looks value up in names, which start at zero. A newer Hadoop's value prints as its number.
func enumName[E ~int | ~int32](value E, names ...string) string {
	if value >= 0 && int(value) < len(names) {
		return names[value]
	}
	return strconv.Itoa(int(value))
}
