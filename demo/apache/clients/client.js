// A producer and a consumer in KafkaJS. See run.
const readline = require('node:readline')
const { Kafka, logLevel } = require('kafkajs')

const [role, bootstrap, topic, groupId] = process.argv.slice(2)
const kafka = new Kafka({ brokers: [bootstrap], logLevel: logLevel.NOTHING })

async function produce() {
  const producer = kafka.producer()
  await producer.connect()
  for await (const line of readline.createInterface({ input: process.stdin })) {
    const colon = line.indexOf(':')
    await producer.send({ topic, messages: [{ key: line.slice(0, colon), value: line.slice(colon + 1) }] })
  }
  await producer.disconnect()
}

async function consume() {
  const consumer = kafka.consumer({ groupId })
  await consumer.connect()
  await consumer.subscribe({ topic, fromBeginning: true })
  await consumer.run({ eachMessage: async ({ message }) => console.log(message.value.toString()) })
}

;({ produce, consume })[role]()
