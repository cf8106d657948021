repos:
  - {name: Scrutor, url: "https://github.com/khellang/Scrutor.git", commit: 7f315dab5b0f7134a6be58941db1da8c904507e2}
  - {name: Ardalis.GuardClauses, url: "https://github.com/ardalis/GuardClauses.git", commit: f1411c4ef8354527cd5103e5643029e204b84c25}
  - {name: CommandLineParser, url: "https://github.com/commandlineparser/commandline.git", commit: 1e3607b97af6141743edb3c434c06d5b492f6fb3}
  - {name: Flurl, url: "https://github.com/tmenier/Flurl.git", commit: 5fffebfb687353b0ff2799cb3e4b5e45a915e52b}
  - {name: NSubstitute, url: "https://github.com/nsubstitute/NSubstitute.git", commit: 00871cc12ccb90db25d8a7fdcefed0971d87ada1}
