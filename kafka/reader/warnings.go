package reader

import "fmt"

// Warnings says which partitions and offsets a read has left out.
func (c Coverage) Warnings(partitions int) (warnings []string) {
	if err := c.FirstUnreadable(); err != nil {
		unread := c.Unread()
		which := unread[0].String()
		if len(unread) > 1 {
			which += fmt.Sprintf(" and %d more", len(unread)-1)
		}
		warnings = append(warnings, fmt.Sprintf("only %d of %d partitions are included; %s cannot be read: %v",
			max(0, partitions-len(unread)), partitions, which, err))
	}
	if c.Throttle != nil {
		warnings = append(warnings, c.Throttle.Error())
	}
	if c.Moved != nil {
		warnings = append(warnings, c.Moved.String())
	}
	if c.Deletions == 1 {
		warnings = append(warnings, c.LastDeletion.String())
	} else if c.Deletions > 1 {
		warnings = append(warnings, fmt.Sprintf("%d topics were deleted; the last was %s", c.Deletions, c.LastDeletion.Topic))
	}
	if c.Misses == 1 {
		warnings = append(warnings, c.LastMiss.String())
	} else if c.Misses > 1 {
		warnings = append(warnings, fmt.Sprintf("%d ranges of offsets were missed; the last was in %s",
			c.Misses, c.LastMiss))
	}
	return warnings
}
