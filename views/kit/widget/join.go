package widget

// Join is the piece of a vertical line that gathers rows, where the line meets one of them.
// above and below say that the line goes on that way, and left and right that a branch leaves there.
func Join(above, below, left, right bool) string {
	index := 0
	for bit, set := range []bool{above, below, left, right} {
		if set {
			index |= 1 << bit
		}
	}
	return string([]rune(" ╵╷│╴╯╮┤╶╰╭├─┴┬┼")[index])
}
