//go:build !linux

package ccache

import "errors"

func readKeyring(string, Settings) ([]byte, error) {
	return nil, errors.New("only Linux has kernel keyrings: set KRB5CCNAME to a FILE: cache, and run kinit")
}
