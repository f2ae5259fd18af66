package records

import "strings"

// RequiresTasks reports whether a tool can be called only as a task, which the gate does not relay.
func (d Definition) RequiresTasks() bool {
	if d.Kind != KindTool || !strings.Contains(d.Body, `"taskSupport":"required"`) {
		return false
	}
	execution, _ := memberValue(d.JSON(), "execution")
	support, _ := memberString(execution, "taskSupport")
	return support == "required"
}
