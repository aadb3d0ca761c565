package demo

var (
	RewriteSteps = rewriteSteps
	UndoSteps    = undoSteps
)
