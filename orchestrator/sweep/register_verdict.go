package sweep

func init() {
	questionPlaceholders["verdict"] = []string{"file", "content", "content_file", "projects"}
}
