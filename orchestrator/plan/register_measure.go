package plan

func init() {
	definitions["review"], definitions["performance"], definitions["reduce"] = review, performance, reduce
}
