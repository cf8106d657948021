package corpus

func init() { readers = append(readers, instanceReader) }
