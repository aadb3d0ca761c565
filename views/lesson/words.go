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
	askRemove         = both("Remove your own consumers, and begin the lesson?", "Убрать ваших консьюмеров и начать урок?")
	askRemoveDetail   = both("A lesson runs its own in their place. Yours commit and leave their group.", "Урок запускает вместо них своих. Ваши зафиксируют смещения и выйдут из группы.")
	simulated         = both("simulated", "имитация")
	preparing         = both("Setting the step up…", "Готовим шаг…")
	predicted         = both("Your prediction:", "Ваш прогноз:")
	watching          = both("Watching for the result", "Ждём результата")
	asPredicted       = both("As you predicted.", "Прогноз сбылся.")
	notSo             = both("Not so.", "Не так.")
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
	hintReturn  = both("back to the step", "к шагу")
	hintAssist  = both("do it for me", "сделай за меня")
	hintBack    = both("step back", "шаг назад")
	hintSkip    = both("skip", "пропустить")
)

var aims = map[lessons.Verb]lessons.Text{
	lessons.Set:        both("Set %s", "Задайте %s"),
	lessons.Send:       both("Send the record that is ready", "Отправьте готовую запись"),
	lessons.Type:       both("Compose a record and send it", "Составьте запись и отправьте"),
	lessons.Burst:      both("Send the record many times", "Отправьте запись много раз"),
	lessons.Traffic:    both("Start sample traffic", "Включите поток записей"),
	lessons.Quiet:      both("Stop the traffic", "Остановите поток записей"),
	lessons.Fault:      both("Arm the fault %s", "Взведите сбой %s"),
	lessons.Commit:     both("Commit the transaction", "Зафиксируйте транзакцию"),
	lessons.Abort:      both("Abort the transaction", "Отмените транзакцию"),
	lessons.Fence:      both("Start a second producer with the same id", "Запустите второго продюсера с тем же id"),
	lessons.Grow:       both("Go to %s partitions", "Увеличьте число партиций до %s"),
	lessons.MoveLeader: both("Hand the partition to another broker", "Передайте партицию другому брокеру"),
	lessons.Join:       both("Add a consumer", "Добавьте консьюмера"),
	lessons.Crash:      both("Crash the consumer", "Уроните консьюмера"),
	lessons.Pause:      both("Freeze node %s", "Заморозьте узел %s"),
	lessons.Stop:       both("Stop node %s", "Остановите узел %s"),
	lessons.Outrun:     both("Let node %s run ahead of its follower, and crash", "Дайте узлу %s обогнать фолловера и упасть"),
	lessons.Restore:    both("Bring node %s back", "Верните узел %s"),
}
