// Takes a payment for each order, at least once. This is the cure for defaults.js.
const { Kafka, logLevel } = require('kafkajs')

const prefix = process.env.PREFIX ?? ''
const kafka = new Kafka({ brokers: process.argv[2].split(','), logLevel: logLevel.WARN })
const producer = kafka.producer({ idempotent: true })
const consumer = kafka.consumer({ groupId: prefix + 'billing' })
consumer.on(consumer.events.CRASH, () => process.exit(1))

async function pay({ message }) {
  let order
  try {
    order = JSON.parse(message.value)
  } catch (error) {
    console.error('skipping an order that cannot be parsed:', error.message)
    return
  }
  const payment = JSON.stringify({ order: order.id, status: 'paid' })
  await producer.send({ topic: prefix + 'payments', messages: [{ key: message.key, value: payment }] })
}

async function main() {
  await producer.connect()
  await consumer.connect()
  await consumer.subscribe({ topics: [prefix + 'orders'], fromBeginning: true })
  await consumer.run({ eachMessage: pay })
}

process.once('SIGTERM', async () => {
  await consumer.disconnect()
  await producer.disconnect()
  process.exit(0)
})
main()
