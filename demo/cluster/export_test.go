package cluster

var (
	RewriteSteps = rewriteSteps
	UndoSteps    = undoSteps
)
