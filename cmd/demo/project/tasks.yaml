tasks:
  - {id: add, title: Add addition, paths: [ops/add.sh]}
  - {id: sub, title: Add subtraction, paths: [ops/sub.sh]}
  - {id: mul, title: Add multiplication, paths: [ops/mul.sh]}
  - {id: manual, title: List the operations in a manual, needs: [add, sub, mul]}
  - {id: ci, title: Run the checks in CI}
