// Takes a payment for each order, with the defaults of KafkaJS. It can skip orders, and stops at an error.
const { Kafka, logLevel } = require('kafkajs')

const prefix = process.env.PREFIX ?? ''
const kafka = new Kafka({ brokers: process.argv[2].split(','), logLevel: logLevel.WARN })
const producer = kafka.producer()
const consumer = kafka.consumer({ groupId: prefix + 'billing' })

async function pay({ message }) {
  const order = JSON.parse(message.value)
  const payment = JSON.stringify({ order: order.id, status: 'paid' })
  await producer.send({ topic: prefix + 'payments', messages: [{ key: message.key, value: payment }] })
}

async function main() {
  await producer.connect()
  await consumer.connect()
  await consumer.subscribe({ topics: [prefix + 'orders'] })
  await consumer.run({ eachMessage: pay })
}

process.once('SIGTERM', async () => {
  await consumer.disconnect()
  await producer.disconnect()
  process.exit(0)
})
main()
