package delivery

// This file has the cures for a service that stops.

var skipBadRecord = []string{
	"Parse each record in your own code, and catch the error there.",
	"Write a record that cannot be parsed to a dead-letter topic, or skip it, and then commit past it.",
}

const exitOrRetry = "After an error, try again or exit, so that the service can be restarted."

var recoverFromErrors = wording{
	streams: {
		"By default, Kafka Streams stops after an error, and the process may stay alive.",
		"Call setUncaughtExceptionHandler() with a handler that returns REPLACE_THREAD, or exit when it stops.",
	},
	kafkaJS: {
		"After an error that it cannot retry, KafkaJS stops the consumer, and the process may stay alive.",
		"Listen for consumer.events.CRASH, and call process.exit() there.",
	},
	sarama:     {"Call Consume() in a loop, because it returns at each rebalance.", exitOrRetry},
	plainWords: {"Look in the service's output for the error that stopped it.", exitOrRetry},
}
