name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  portable:
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
      - run: sudo apt-get update && sudo apt-get install --yes xvfb xdotool
      - run: ./run test

  jazzy:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    env:
      COMPOSE_FILE: docker/compose.yaml
    steps:
      - uses: actions/checkout@v4
      - name: Lint the image and the compose file
        run: |
          docker run --rm --interactive hadolint/hadolint < docker/Dockerfile
          docker compose --profile '*' config --quiet
      - run: docker compose build demo
      - name: Run the demo
        run: |
          mkdir --mode 777 demo
          docker compose run --rm demo
          jq --exit-status '[.trials[] | select(.right)] | length >= 4' demo/report.json
      - name: Run the tests, launch tests included
        run: docker compose run --rm test
      - uses: actions/upload-artifact@v4
        with:
          name: report
          path: demo
