package plan

func init() {
	definitions["checkgate"], definitions["diagbench"] = checkgate(), diagbench()
}
