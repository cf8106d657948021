package score

func init() {
	scorers["review"], scorers["performance"], scorers["reduce"] = review, performance, reduce
}
