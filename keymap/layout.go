package keymap

import (
	"slices"
	"strings"
)

// The keys of a Russian keyboard, and of a US one at the same places.
var (
	russianKeys = []rune("йцукенгшщзхъфывапролджэячсмитьбюёЙЦУКЕНГШЩЗХЪФЫВАПРОЛДЖЭЯЧСМИТЬБЮЁ№")
	usKeys      = []rune("qwertyuiop[]asdfghjkl;'zxcvbnm,.`QWERTYUIOP{}ASDFGHJKL:\"ZXCVBNM<>~#")
)

// ByPosition names the key that a US layout has where a Russian one has this. Other keys keep their names.
func ByPosition(pressed string) string {
	return strings.Map(func(r rune) rune {
		if at := slices.Index(russianKeys, r); at >= 0 {
			return usKeys[at]
		}
		return r
	}, pressed)
}
