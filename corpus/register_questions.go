package corpus

func init() {
	readers = append(readers,
		docReader(stageTasks, isQueryFile, (*Corpus).addQueries),
		docReader(stageTasks, isNeedleFile, (*Corpus).addNeedles),
		reader{stage: stageTasks, knows: isQuestionRows, add: (*Corpus).addQuestionRows},
		reader{stage: stageTasks, knows: isQuestionFolder, add: (*Corpus).addQuestionFolders},
	)
}
