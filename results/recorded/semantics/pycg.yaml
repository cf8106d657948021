# snippets is the folder micro-benchmark/snippets of vitsalis/PyCG at 8d5dc40, which is no part of this project.
corpus: snippets
suites: [{suite: semantics, arms: [syntactic]}]
