package fault

import "batchscope/kafka/traffic/event"

// dropRequest keeps the request from the broker. If the client awaits a reply, it closes the connection, and so it
// takes the whole request. With acks=0 the client notices nothing, and the other partitions can be spared.
var dropRequest = kind{
	name: event.DropRequest,
	inject: func(in injection) {
		switch {
		case !in.call.NoReply():
			in.call.Withhold()
			in.call.Closes = closedByFault
		case in.partial:
			in.withholdSelected()
		default:
			in.call.Withhold()
		}
	},
}
