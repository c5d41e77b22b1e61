tasks:
  - id: 1.10
    title: Design the schema
    state: done
  - id: api
    title: Add the café endpoint
    body: |
      Return 200.
      Name the build.
    needs: [1.10]
    paths: ["server/**"]
    priority: 0
    estimate: 1h30m
    mode: review
    capabilities: [web_search]
    proficiency: high
    review: true
    approve: true
    human: true
    milestone: true
