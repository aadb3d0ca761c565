package systemmap

import "batchscope/views"

func (*view) About() views.About {
	return views.About{
		Purpose: "The map shows which services write to which topics, and which read them. " +
			"Records flow the way that the arrows point.",
		Legend: []views.Sign{
			{Shown: "╭ ×2 ╮", Means: "A service, with the number of its instances. Its lag or its rate is at its foot."},
			{Shown: "▐ topic ▌", Means: "A topic. The figure below it is how many offsets it grows by each second."},
			{Shown: "──▶ seen", Means: "batchscope saw these requests itself, through the proxy or a tap."},
			{Shown: "╌╌▶ polled", Means: "The cluster or Kafka Connect reported this, as with a group's offsets."},
			{Shown: "··▷ inferred", Means: "The same ids appear in the first topic and then in the second."},
			{Shown: "━━▶ bottleneck", Means: "The reader that holds the system back most. Its box is heavy too."},
			{Shown: "─┬─", Means: "Arrows from the same source, or to the same target, share a line."},
			{Shown: "─│─", Means: "Two arrows cross. They do not join."},
			{Shown: "lag 1.2k↑", Means: "The service has about 1,200 records left to read. ↑ means rising, and ↓ falling."},
			{Shown: "≥", Means: "The figure is a sum, and is not known for some of the service's topics."},
			{Shown: "!", Means: "The bottleneck, where its box has no room for that word."},
			{Shown: "stopped", Means: "The service has no running instance."},
			{Shown: "no reader", Means: "No group reads the topic, and no client that batchscope can see."},
			{Shown: "retry", Means: "The topic holds records that are to be tried again. Usually only its name says so."},
			{Shown: "dead letters", Means: "The topic holds records that failed. Usually only its name says so."},
			{Shown: "+12", Means: "So many more neighbours are not drawn. Select this to list their arrows."},
			{Shown: "…", Means: "The picture goes on past the edge of the screen. It moves with the selection."},
		},
	}
}
