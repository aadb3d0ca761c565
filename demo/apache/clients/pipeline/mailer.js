// Confirms each order by email, usually after billing has taken its payment. See checkout.py.
const { setTimeout } = require('node:timers/promises')
const { Kafka, logLevel } = require('kafkajs')

const [bootstrap, prefix] = process.argv.slice(2)
const kafka = new Kafka({ brokers: [bootstrap], logLevel: logLevel.NOTHING })

async function main() {
  const producer = kafka.producer()
  const consumer = kafka.consumer({ groupId: prefix + 'mailer', maxWaitTimeInMs: 200 })
  await Promise.all([producer.connect(), consumer.connect()])
  await consumer.subscribe({ topic: prefix + 'orders', fromBeginning: true })
  await consumer.run({
    eachMessage: async ({ message }) => {
      await setTimeout(Math.max(0, Number(message.timestamp) + 150 - Date.now()))
      const value = JSON.stringify({ orderId: JSON.parse(message.value).order_id, template: 'confirmation' })
      await producer.send({ topic: prefix + 'emails', messages: [{ value }] })
    },
  })
}

main()
