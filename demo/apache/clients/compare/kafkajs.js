// The program for KafkaJS. demo/cluster/compare_test.go describes its arguments and its output.
const { Kafka, CompressionTypes, ConfigResourceTypes, logLevel } = require('kafkajs')

const [bootstrap, prefix] = process.argv.slice(2)
const firstTimestamp = 1_700_000_000_000
const name = (suffix) => `${prefix}-${suffix}`
const records = name('records')
const kafka = new Kafka({
  brokers: bootstrap.split(','),
  clientId: 'reader',
  logLevel: logLevel.NOTHING,
  retry: { initialRetryTime: 50, retries: 12 },
})

const print = (step, result) => console.log(`${step}: ${JSON.stringify(result)}`)
const byPartition = (a, b) => a.partition - b.partition

async function attempt(step, action) {
  try {
    print(step, (await action) === false ? 'not done' : 'accepted')
  } catch (failure) {
    print(step, failure.type ?? failure.errors?.[0].type ?? failure.name)
  }
}

async function connected(client) {
  await client.connect()
  return client
}

const send = async (producer, topic, message, compression) =>
  (await producer.send({ topic, messages: [message], compression }))[0].baseOffset

// read joins a group and prints so many records. It then calls beforeLeaving, if there is one.
async function read(step, topic, count, settings, beforeLeaving) {
  const consumer = await connected(kafka.consumer({ maxWaitTimeInMs: 50, ...settings }))
  await consumer.subscribe({ topic, fromBeginning: true })
  const seen = []
  await new Promise((resolve, reject) => {
    consumer.on(consumer.events.CRASH, ({ payload }) => payload.restart || reject(payload.error))
    const eachMessage = async ({ partition, message: { offset, key, value, headers } }) => {
      if (seen.push({ partition, record: `${offset} ${key}=${value} ${Object.entries(headers)}` }) === count) {
        resolve()
      }
    }
    consumer.run({ autoCommit: false, eachMessage }).catch(reject)
  })
  print(step, seen.sort(byPartition))
  await beforeLeaving?.(consumer)
  await consumer.disconnect()
}

async function sendRecords() {
  const producer = await connected(kafka.producer())
  for (let i = 1; i <= 5; i++) {
    const timestamp = firstTimestamp + i * 1000
    const message = { partition: 0, key: `k${i}`, value: 'v'.repeat(50), headers: { trace: '1' }, timestamp }
    print('sent', await send(producer, records, message, i % 2 ? CompressionTypes.GZIP : CompressionTypes.None))
  }
  print('null key', await send(producer, records, { partition: 1, value: 'v' }))
  print('null value', await send(producer, records, { partition: 2, key: 'k', value: null }))
  print('new topic', await send(producer, name('new'), { partition: 0, value: 'v' }))
  await attempt('too large', send(producer, name('compacted'), { key: 'k', value: 'x'.repeat(2_000_000) }))
  await attempt('no key for a compacted topic', send(producer, name('compacted'), { value: 'v' }))
  await producer.disconnect()
}

async function readInGroup(admin) {
  const groupId = name('group')
  await read('read', records, 7, { groupId }, async (consumer) => {
    await consumer.commitOffsets(['3', '1', '1'].map((offset, partition) => ({ topic: records, partition, offset })))
    const { state, protocol, members } = await consumer.describeGroup()
    print('group', [state, protocol, members.map((member) => [member.clientId, member.clientHost])])
  })
  await read('resumed', records, 2, { groupId })

  const partitions = await admin.fetchTopicOffsetsByTimestamp(records, firstTimestamp + 3500)
  print('by time', partitions.sort(byPartition))
  await admin.setOffsets({ groupId: name('timed'), topic: records, partitions })
  await read('from that time', records, 4, { groupId: name('timed') })
}

async function transact() {
  const topic = name('transactions')
  const settings = { transactionalId: name('writer'), maxInFlightRequests: 1, idempotent: true }
  const begin = async (producer, value) => {
    const transaction = await producer.transaction()
    await send(transaction, topic, { value })
    return transaction
  }
  const writer = await connected(kafka.producer(settings))
  await (await begin(writer, 'aborted')).abort()
  const committed = await begin(writer, 'committed')
  const topics = [{ topic: records, partitions: [{ partition: 0, offset: '4' }] }]
  await committed.sendOffsets({ consumerGroupId: name('processor'), topics })
  await committed.commit()
  const fenced = await begin(writer, 'fenced')
  const successor = await connected(kafka.producer(settings))
  await (await begin(successor, 'last')).commit()
  await attempt('commit when fenced', fenced.commit())
  await Promise.all([writer.disconnect(), successor.disconnect()])
  await read('read_committed', topic, 2, { groupId: name('committed') })
  await read('read_uncommitted', topic, 4, { groupId: name('uncommitted'), readUncommitted: true })
}

async function administer(admin) {
  const topic = name('made')
  print('brokers', (await admin.describeCluster()).brokers.length)
  print('listed', (await admin.listTopics()).includes(records))
  print('bounds', (await admin.fetchTopicOffsets(records)).sort(byPartition))
  for (const step of ['create', 'create again']) {
    await attempt(step, admin.createTopics({ topics: [{ topic, numPartitions: 2 }], waitForLeaders: false }))
  }
  await attempt('create with four replicas',
    admin.createTopics({ topics: [{ topic: name('wide'), replicationFactor: 4 }] }))
  await attempt('grow', admin.createPartitions({ topicPartitions: [{ topic, count: 3 }] }))
  await attempt('delete', admin.deleteTopics({ topics: [topic] }))
  const resources = [{ type: ConfigResourceTypes.TOPIC, name: name('compacted') }]
  const { configEntries } = (await admin.describeConfigs({ resources })).resources[0]
  print('configs', [configEntries.length, configEntries.find((entry) => entry.configName === 'cleanup.policy')])
  for (const groupId of [name('group'), name('processor'), name('missing')]) {
    print('offsets', (await admin.fetchOffsets({ groupId, topics: [records] }))[0].partitions.sort(byPartition))
    await attempt('delete a group', admin.deleteGroups([groupId]))
  }
}

async function main() {
  const admin = await connected(kafka.admin())
  await sendRecords()
  await readInGroup(admin)
  await transact()
  await administer(admin)
  await admin.disconnect()
}

main()
