# Makes the README's animation from the real program. It needs vhs, with ttyd, ffmpeg and Chromium:
#
#     go install . && vhs demo/animation.tape
Output docs/flow.gif
Require batchscope
Set Shell bash
Set FontFamily "DejaVu Sans Mono"
Set FontSize 18
Set Width 930
Set Height 550
Set Padding 12
Set Framerate 15

Hide
Type "COLORTERM=truecolor BATCHSCOPE_CONFIG=/dev/null batchscope --theme dark --topic playground -X enable.idempotence=false"
Enter
Wait+Screen /Our producer is idle/
Show

# One record whose ack is lost: it is stored twice.
Sleep 1s
Type "L"
Sleep 1s
Type@200ms "  "
Wait+Screen /consumers read both/
Sleep 3s

# The cure: the same again, with idempotence.
Type "s"
Sleep 500ms
Down
Sleep 700ms
Right
Sleep 1.5s
Escape
Sleep 300ms
Type "L"
Sleep 1s
Type@200ms "  "
Wait+Screen /does not store it again/
Sleep 5s
