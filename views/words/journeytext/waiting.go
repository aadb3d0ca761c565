package journeytext

import (
	"batchscope/kafka/journey"
	"batchscope/kafka/text"
)

// behind lists the groups that have not committed past a hop, with the running ones first.
func behind(hop journey.Hop) []journey.Passage {
	var running, stopped []journey.Passage
	for _, p := range hop.Groups {
		switch {
		case !p.IsBehind():
		case p.Stopped:
			stopped = append(stopped, p)
		default:
			running = append(running, p)
		}
	}
	return append(running, stopped...)
}

func waits(lang text.Language, hop journey.Hop) string {
	groups := behind(hop)
	switch p := groups[0]; {
	case p.Deleted:
		return lang.Tf("It was deleted from %s before %s committed past it", hop.Topic, groupsOf(lang, groups))
	case len(groups) > 1:
		return lang.Tf("It waits in %s for %s", hop.Topic, groupsOf(lang, groups))
	case p.Stopped:
		return lang.Tf("It waits in %s for %s, which is stopped", hop.Topic, p.Group)
	case p.Held:
		return lang.Tf("It waits in %s for %s, behind an open transaction", hop.Topic, p.Group)
	case p.NoCommit:
		return lang.Tf("It waits in %s for %s, which has no commit in that partition", hop.Topic, p.Group)
	case p.Ahead > 0:
		return lang.Tf("It waits in %s for %s, which has %s to read before it gets there",
			hop.Topic, p.Group, lang.Plural(p.Ahead, "offset"))
	default:
		return lang.Tf("It waits in %s for %s, which has committed up to it but not past it", hop.Topic, p.Group)
	}
}
