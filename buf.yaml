version: v2
modules:
  - path: .
    includes: [proto]
