package ids

import "strings"

// Thing says what a field or a header is the id of: "order" for orderId, and "" for id. It reports false for a name
// that is not that of an id.
func Thing(name string) (thing string, isID bool) { return thingOf(name) }

// IsShared reports whether unrelated records are likely to hold the id of such a thing, as they do a customer's.
func IsShared(thing string) bool { return ranksByThing[thing] >= sharedRank }

// IsAbout reports whether a topic is named after a thing, as shop.orders.v1 is after "order".
func IsAbout(topic, thing string) bool { return thing != "" && isAbout(strings.ToLower(topic), thing) }

// IsCommon reports whether a thing is one that applications often pass on, such as an order or a job.
func IsCommon(thing string) bool { return isCommonThing(thing) }
