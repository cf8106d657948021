package score

func init() {
	scorers["checkgate"], scorers["diagbench"] = checkgate, diagbench
}
