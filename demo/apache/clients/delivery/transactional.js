// Takes a payment for each order, exactly once. It exits if a transaction fails, and expects to be restarted.
const { Kafka, logLevel } = require('kafkajs')

const prefix = process.env.PREFIX ?? ''
const kafka = new Kafka({ brokers: process.argv[2].split(','), logLevel: logLevel.WARN })
const groupId = prefix + 'billing'
const producer = kafka.producer({ transactionalId: groupId + '-1', idempotent: true, maxInFlightRequests: 1 })
const consumer = kafka.consumer({ groupId })
consumer.on(consumer.events.CRASH, () => process.exit(1))

async function pay(transaction, message) {
  let order
  try {
    order = JSON.parse(message.value)
  } catch (error) {
    console.error('skipping an order that cannot be parsed:', error.message)
    return
  }
  const payment = JSON.stringify({ order: order.id, status: 'paid' })
  await transaction.send({ topic: prefix + 'payments', messages: [{ key: message.key, value: payment }] })
}

async function payAll({ batch }) {
  try {
    const transaction = await producer.transaction()
    for (const message of batch.messages) {
      await pay(transaction, message)
    }
    const partitions = [{ partition: batch.partition, offset: String(BigInt(batch.lastOffset()) + 1n) }]
    await transaction.sendOffsets({ consumerGroupId: groupId, topics: [{ topic: batch.topic, partitions }] })
    await transaction.commit()
  } catch (error) {
    console.error(error)
    process.exit(1)
  }
}

async function main() {
  await producer.connect()
  await consumer.connect()
  await consumer.subscribe({ topics: [prefix + 'orders'], fromBeginning: true })
  await consumer.run({ autoCommit: false, eachBatch: payAll })
}

process.once('SIGTERM', async () => {
  await consumer.disconnect()
  await producer.disconnect()
  process.exit(0)
})
main()
