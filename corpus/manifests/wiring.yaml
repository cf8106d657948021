# A small web application that builds without packages, with its wiring edges. It is built from corpus/sample/wiring.
repos:
  - {name: Lending, url: sample://Lending, edges: wiring-edges.json, changes: []}
