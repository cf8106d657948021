# The bundled sample. Its repositories are built from corpus/sample, always with these ids.
repos:
  - name: Pantry
    url: sample://Pantry
    commit: 0321ad0f6c79bd227e7f34403c3d0643223b55d8
    changes:
      - 0321ad0f6c79bd227e7f34403c3d0643223b55d8
      - 487f54cd78086d013bdc6a2abeeaa412585ede67
      - 3c471aafc257683fd496c8c7c49a18d3edce9865
  - name: Almanac
    url: sample://Almanac
    commit: 00a59bf5670ac1aa4fe3dde3b2938c1d9a42287b
    changes:
      - 00a59bf5670ac1aa4fe3dde3b2938c1d9a42287b
      - 98bf9b8693c9098c15b08b6a4bd5215bd3dc50f8
      - cb29c7c618a2dd1fa7d4ac3aeff2618cb3ae74d6
  - name: Permalink
    url: sample://Permalink
    commit: 55d7db870024430a37e6397b13841604d8e3dc21
    changes:
      - 55d7db870024430a37e6397b13841604d8e3dc21
      - 336a0f4d0999bfbb92dd0cb7803b6df69d367a5e
      - 77001fb44f0bc13d219cd626662cd79576611748
