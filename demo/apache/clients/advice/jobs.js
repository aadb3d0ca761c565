// Runs jobs with KafkaJS. kafka/traffic/findings/jobs_test.go describes them.
const readline = require('node:readline')
const { setTimeout: sleep } = require('node:timers/promises')
const { Kafka, CompressionTypes, Partitioners, logLevel } = require('kafkajs')

const BATCH = 20

// KafkaJS ignores an option that it does not know, so each one is listed with the call that takes it.
const optionsOf = {
  producer: ['idempotent', 'createPartitioner', 'metadataMaxAge'],
  send: ['acks', 'compression'],
  consumer: ['sessionTimeout', 'heartbeatInterval'],
  run: ['autoCommit', 'autoCommitThreshold', 'autoCommitInterval'],
}

function options(job, call) {
  const chosen = {}
  for (const [field, text] of Object.entries(job).filter(([field]) => field.includes(':'))) {
    const name = field.split(':')[1]
    const [namespace, member] = text.split('.')
    const value = member ? { CompressionTypes, Partitioners }[namespace][member] : JSON.parse(text)
    if (value === undefined || !Object.values(optionsOf).flat().includes(name)) {
      throw new Error(`there is no option ${name}: ${text}`)
    }
    if (optionsOf[call].includes(name)) chosen[name] = value
  }
  return chosen
}

const say = (job, words) => console.log(job.id, words)
const pause = job => (job.pause === '0' ? null : sleep(Number(job.pause)))
const values = (job, first) => Array.from({ length: BATCH }, (_, n) => `${first + n} ${'x'.repeat(job.padding)}`)

async function send(job, sender, batch) {
  const call = some => {
    const messages = some.map(value => ({ key: job.keyed === 'true' ? `key-${value.split(' ')[0]}` : null, value }))
    return sender.send({ topic: job.output, messages, ...options(job, 'send') })
  }
  if (job.wait === 'end') return Promise.all(batch.map(value => call([value])))
  for (const value of batch) {
    if (job.wait === 'record') await call([value])
    await pause(job)
  }
  if (job.wait === 'batch') await call(batch)
}

async function produce(job, kafka, connect) {
  const producer = await connect(kafka.producer(options(job, 'producer')))
  for (let first = 0; first < job.records; first += BATCH) await send(job, producer, values(job, first))
  say(job, 'done')
}

async function transact(job, kafka, connect) {
  const producer = await connect(kafka.producer({ transactionalId: job.id, idempotent: true }))
  for (const [first, end] of [[0, job.onSuccess], [BATCH, job.onFailure]]) {
    const transaction = await producer.transaction()
    await send(job, transaction, values(job, first))
    if (end) await transaction[end]()
  }
  say(job, 'done')
}

async function consume(job, kafka, connect) {
  const producer = job.role === 'relay' && (await connect(kafka.producer(options(job, 'producer'))))
  const consumer = await connect(kafka.consumer({ groupId: job.id, maxWaitTimeInMs: 200, ...options(job, 'consumer') }))
  consumer.on(consumer.events.CRASH, ({ payload }) => payload.restart || say(job, `failed ${payload.error}`))
  await consumer.subscribe({ topic: job.input, fromBeginning: true })
  const eachBatch = async ({ batch: { topic, partition, messages }, heartbeat }) => {
    for (const { value, offset } of messages) {
      await pause(job)
      say(job, `processed ${value}`)
      if (job.heartbeat === 'true') await heartbeat()
      if (job.commit === 'record') await consumer.commitOffsets([{ topic, partition, offset: `${Number(offset) + 1}` }])
    }
    if (producer) await send(job, producer, messages.map(({ value }) => value.toString()))
  }
  await consumer.run({ eachBatch, ...options(job, 'run') })
}

async function run(job, stopped) {
  const clients = []
  const connect = async client => {
    await client.connect()
    clients.push(client)
    return client
  }
  const kafka = new Kafka({ brokers: [job.bootstrap], logLevel: logLevel.NOTHING })
  await ({ produce, transact }[job.role] ?? consume)(job, kafka, connect)
  await stopped
  await Promise.all(clients.map(client => client.disconnect()))
  say(job, 'closed')
}

const stops = new Map()
readline.createInterface({ input: process.stdin }).on('line', line => {
  if (stops.has(line)) return stops.get(line)()
  const job = Object.fromEntries(line.split('\t').map(field => field.split(/=(.*)/, 2)))
  run(job, new Promise(stop => stops.set(job.id, stop))).catch(failure => say(job, `failed ${failure}`))
})
