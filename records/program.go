package records

// Program is the name of what a local launch starts, in lower case and without its folder or a
// Windows extension: "npx" for C:\nodejs\NPX.cmd. It is "" for a URL.
func (l Launch) Program() string {
	if !l.Local() {
		return ""
	}
	return programName(l.Command[0])
}
