// A service in KafkaJS that reads one topic, with a client id of its own. It prints the topic of each record.
//
// usage: subscriber.js BOOTSTRAP TOPIC GROUP
const { Kafka, logLevel } = require('kafkajs')

const [bootstrap, topic, groupId] = process.argv.slice(2)

async function main() {
  const kafka = new Kafka({ clientId: topic, brokers: [bootstrap], logLevel: logLevel.NOTHING })
  const consumer = kafka.consumer({ groupId, heartbeatInterval: 500, maxWaitTimeInMs: 500 })
  await consumer.connect()
  await consumer.subscribe({ topics: [topic], fromBeginning: true })
  await consumer.run({ eachMessage: async record => console.log(record.topic) })
}

main()
