tasks:
  - {id: add, title: Add addition, paths: [ops/add.sh]}
  - {id: sub, title: Add subtraction, paths: [ops/sub.sh]}
  - {id: mul, title: Add multiplication, paths: [ops/mul.sh]}
  - {id: ci, title: Run the checks in CI, paths: [.github/**]}
  - {id: div, title: Add division, needs: [sub], paths: [ops/div.sh]}
  - {id: mod, title: Add the remainder, needs: [sub], paths: [ops/mod.sh]}
  - {id: manual, title: List the operations in a manual, needs: [add, mul, div, mod]}
