name: test
on:
  push: {branches: [main]}
  pull_request:
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with: {persist-credentials: false}
      # Real instances need root, and under CI=true a skipped test fails.
      - run: sudo env CI=true ./dev test
      - if: failure()
        run: sudo tail -n 200 lab/target/lab-logs/*.log
