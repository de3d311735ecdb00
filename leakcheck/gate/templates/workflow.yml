name: leakcheck

on:
  push:
  pull_request:

permissions:
  contents: read

jobs:
  leakcheck:
    runs-on: ubuntu-latest
{% if folder %}
    defaults:
      run:
        working-directory: <<folder>>
{% endif %}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "<<python>>"
{% if install %}
      - name: Install the study's packages
        run: <<install>>
{% endif %}
      - uses: actions/setup-python@v7
        id: own
        with:
          python-version: "3.12"
          update-environment: false
      - name: Install leakcheck in an environment of its own
        env:
          OWN_PYTHON: ${{ steps.own.outputs.python-path }}
          LEAKCHECK_SOURCE: <<source>>
        run: |
          "$OWN_PYTHON" -m venv "$RUNNER_TEMP/leakcheck"
          "$RUNNER_TEMP/leakcheck/bin/pip" install "${LEAKCHECK_SOURCE:?Set this repository variable to the git+https URL of leakcheck}"
{% if not install %}
      # Audits run in leakcheck's environment. To use the study's, install its packages above,
      # and add: --python "$(command -v python)"
{% endif %}
      - name: Run the gate
        run: >-
          "$RUNNER_TEMP/leakcheck/bin/leakcheck" ci --github
{% if install %}
          --python "$(command -v python)"
{% endif %}
          --markdown "$GITHUB_STEP_SUMMARY" --html "$RUNNER_TEMP/leakcheck-report.html"
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: leakcheck-report
          path: ${{ runner.temp }}/leakcheck-report.html
