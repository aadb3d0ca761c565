package lesson

import "batchscope/demo/lessons"

func (s *Controller) words(text lessons.Text) string { return text.In(s.Language) }

func both(english, russian string) lessons.Text { return lessons.Text{En: english, Ru: russian} }

var (
	languageName = both("English", "по-русски")
	introduction = both("In each step you predict, act on a real producer, and see what happens.",
		"На каждом шаге вы делаете прогноз, действуете и видите, что вышло.")
	askCluster       = both("Run this lesson on %s?", "Провести урок на %s?")
	askClusterDetail = both("It makes topics, groups and, if it needs one, a schema, all named lesson-%s-…. It writes to them, and removes them at its end. It touches nothing else.",
		"Урок создаст топики, группы и, если нужно, схему с именами lesson-%s-…, запишет в них данные и в конце удалит. Больше он ничего не тронет.")
	askRemove       = both("Remove your own consumers, and begin the lesson?", "Убрать ваши консьюмеры и начать урок?")
	askRemoveDetail = both("A lesson runs its own in their place. Yours commit and leave their group.", "Урок запускает вместо них свои. Ваши закоммитят оффсеты и выйдут из группы.")
	simulated       = both("simulated", "имитация")
	preparing       = both("Setting the step up…", "Готовим шаг…")
	predicted       = both("Your prediction:", "Ваш прогноз:")
	predictFirst    = both("make your prediction first", "сначала сделайте прогноз")
	watching        = both("Watching for the result", "Ждём результата")
	asPredicted     = both("As you predicted.", "Прогноз сбылся.")
	notSo           = both("Not “%s”.", "Не «%s».")
	notShown        = both("This run did not show the point.", "В этот раз эффект не проявился.")
	awaited         = both("%s: %s, waiting for %s", "%s: %s, ждём %s")
	wasNeeded       = both("It gave %s: %s, and it takes %s", "Вышло так — %s: %s, а нужно %s")
	tryAgain        = both("To try again, press %s", "Чтобы попробовать ещё раз, нажмите %s")
	theKey          = both("The record's key", "Ключ записи")
	theValue        = both("The record's value", "Значение записи")
	typeAnything    = both("Type any text and press enter. With nothing typed, it is «%s».", "Введите любой текст и нажмите enter. Если ничего не вводить, будет «%s».")
	aSecond         = both(", %g a second", ", по %g в секунду")
	sendToSecond    = both("Send this record to the second topic", "Отправьте эту запись во второй топик")
	ownProgram      = both("Run a program of your own that writes here (%s shows one):", "Запустите свою программу, которая пишет сюда (пример: %s):")

	wordKey       = both("key", "ключ")
	wordValue     = both("value", "значение")
	wordHeader    = both("header", "заголовок")
	noHeaders     = both("no headers", "заголовков нет")
	wordTimestamp = both("timestamp", "метка времени")
	wordBytes     = both("bytes", "байтов")
	wordBefore    = both("before", "было")
	wordNow       = both("now", "стало")
	logReads      = both("the log reads", "в логе:")
	allInOrder    = both("all in order", "всё по порядку")
	missing       = both("missing", "нет")
	cameLate      = both("late", "опоздала")
	stoodStill    = both("with no consumer for:", "без консьюмера:")
	keptRunning   = both("kept running", "не простаивала")

	inJava         = both("In Java", "На Java")
	whatJavaThrows = both("What Java would throw", "Какое исключение бросит Java")
	recapTitle     = both("Kafka with batchscope: a recap", "Kafka с batchscope: конспект")
	whatHappened   = both("What happened:", "Что вышло:")
	saveRecap      = both("Save the recap to", "Куда сохранить конспект")
	saveRecapHelp  = both("Your predictions, figures, diagrams and code since the program began, as Markdown.", "Ваши прогнозы, цифры, схемы и код с момента запуска программы, в формате Markdown.")
	saved          = both("Saved", "Сохранено:")
	notSaved       = both("nothing was saved", "конспект не сохранён")

	inRoom            = both("You are in the room as %s. Your name, step and predictions go to the topic %s at %s.", "Вы в классе под именем %s. Ваше имя, шаг и прогнозы отправляются в топик %s на %s.")
	roomAway          = both("The room at %s does not answer. The lesson goes on.", "Класс на %s не отвечает. Урок продолжается.")
	noRoomThere       = both("The cluster at %s has no room. The lesson goes on.", "В кластере %s нет класса. Урок продолжается.")
	roomBack          = both("The room answers again.", "Класс снова на связи.")
	badgeRoom         = both("in the room", "в классе")
	badgeNoRoom       = both("no room", "нет связи")
	elsewhere         = both("To go back to where that is done, press %s", "Чтобы вернуться туда, где это делается, нажмите %s")
	askRestart        = both("Begin the lesson again?", "Начать урок заново?")
	lessonOver        = both("The lesson is over:", "Урок окончен:")
	afterFailure      = both("%s tries the step again, and %s skips it.", "%s — повторить шаг, %s — пропустить.")
	inAnotherTerminal = both("In another terminal:", "В другом терминале:")
	press             = both("press", "нажмите")
	write             = both("type", "введите")

	hintBegin   = both("begin", "начать")
	hintEnd     = both("end lesson", "закончить")
	hintPredict = both("predict", "прогноз")
	hintChoose  = both("choose", "выбор")
	hintNext    = both("go on", "дальше")
	hintMoment  = both("to ★", "к ★")
	hintAgain   = both("try again", "ещё раз")
	hintResult  = both("to the result", "к результату")
	hintLessons = both("lessons", "к урокам")
	hintRecap   = both("save recap", "конспект")
	hintReturn  = both("back to the step", "к шагу")
	hintAssist  = both("do it for me", "выполнить за меня")
	hintBack    = both("redo", "заново")
	hintSkip    = both("skip", "пропустить")
)

var aims = map[lessons.Verb]lessons.Text{
	lessons.Set:        both("Set %s", "Задайте %s"),
	lessons.Send:       both("Send this record", "Отправьте эту запись"),
	lessons.Type:       both("Compose a record and send it", "Составьте запись и отправьте"),
	lessons.Burst:      both("Send %s", "Отправьте %s"),
	lessons.Traffic:    both("Start sample traffic", "Включите нагрузку"),
	lessons.Quiet:      both("Stop the traffic", "Остановите нагрузку"),
	lessons.Fault:      both("Inject the fault %s", "Устройте сбой %s"),
	lessons.App:        both("Or run the stand-in, with %s", "Или запустите готовую, с %s"),
	lessons.Commit:     both("Commit the transaction", "Закоммитьте транзакцию"),
	lessons.Abort:      both("Abort the transaction", "Отмените транзакцию"),
	lessons.Fence:      both("Start a second producer with the same id", "Запустите второй продюсер с тем же id"),
	lessons.Grow:       both("Go to %s partitions", "Увеличьте число партиций до %s"),
	lessons.MoveLeader: both("Hand the partition to another broker", "Передайте партицию другому брокеру"),
	lessons.Join:       both("Add a consumer", "Добавьте консьюмер"),
	lessons.Crash:      both("Crash the consumer", "Уроните консьюмер"),
	lessons.Pause:      both("Freeze broker %s", "Заморозьте брокер %s"),
	lessons.Stop:       both("Stop broker %s", "Остановите брокер %s"),
	lessons.Outrun:     both("Let broker %s run ahead of its follower, and crash", "Дайте брокеру %s обогнать фолловера и упасть"),
	lessons.Restore:    both("Bring broker %s back", "Верните брокер %s"),
}

var faultAims = map[string]lessons.Text{
	"lose-ack":     both("Have the network lose the next ack", "Пусть сеть потеряет следующий ack"),
	"drop-request": both("Have the network lose the next request", "Пусть сеть потеряет следующий запрос"),
	"delay=2s":     both("Hold the next reply back for 2 s", "Задержите следующий ответ на 2 с"),
}

var operators = map[string]lessons.Text{
	"==": both("%s", "%s"), "!=": both("other than %s", "не %s"), "<": both("less than %s", "меньше %s"), "<=": both("at most %s", "не больше %s"),
	">": both("more than %s", "больше %s"), ">=": both("at least %s", "не меньше %s"),
}
