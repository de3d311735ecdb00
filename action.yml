name: leakcheck
description: Fail the build when a machine-learning pipeline leaks its test data.
branding:
  icon: droplet
  color: blue

inputs:
  working-directory:
    description: The folder with leakcheck.toml or pyproject.toml.
    default: .
  python:
    description: The interpreter with the study's packages, such as "python". By default, leakcheck's own.
    default: ""
  only:
    description: Run one kind of check (lint, audit or validate).
    default: ""
  fail-on:
    description: The least severity that fails the gate (error or warning). By default, as configured.
    default: ""
  artifact-name:
    description: The name under which the reports are uploaded. Leave it empty to upload nothing.
    default: leakcheck-report

outputs:
  verdict:
    description: pass, fail, incomplete, or error for a bad configuration.
    value: ${{ steps.gate.outputs.verdict }}
  reports:
    description: The folder with report.html, result.json, result.sarif, junit.xml and summary.md.
    value: ${{ steps.gate.outputs.reports }}

runs:
  using: composite
  steps:
    - id: own
      uses: actions/setup-python@v7
      with:
        python-version: "3.12"
        update-environment: false

    # An environment of its own leaves the study's pinned packages as they are.
    - name: Install leakcheck
      shell: bash
      env:
        OWN_PYTHON: ${{ steps.own.outputs.python-path }}
      run: |
        "$OWN_PYTHON" -m venv "$RUNNER_TEMP/leakcheck"
        "$RUNNER_TEMP/leakcheck/bin/pip" install --quiet "$GITHUB_ACTION_PATH"

    - id: gate
      name: Run the gate
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        STUDY_PYTHON: ${{ inputs.python }}
        ONLY: ${{ inputs.only }}
        FAIL_ON: ${{ inputs.fail-on }}
      run: |
        reports=$(mktemp -d "$RUNNER_TEMP/leakcheck-XXXXXX")
        status=0
        "$RUNNER_TEMP/leakcheck/bin/leakcheck" ci --github \
          ${STUDY_PYTHON:+"--python=$STUDY_PYTHON"} ${ONLY:+"--only=$ONLY"} ${FAIL_ON:+"--fail-on=$FAIL_ON"} \
          --html "$reports/report.html" --json "$reports/result.json" --sarif "$reports/result.sarif" \
          --junit "$reports/junit.xml" --markdown "$reports/summary.md" || status=$?
        case $status in
          0) verdict=pass ;;
          1) verdict=fail ;;
          3) verdict=incomplete ;;
          *) verdict=error ;;
        esac
        printf 'verdict=%s\nreports=%s\n' "$verdict" "$reports" >> "$GITHUB_OUTPUT"
        if [ -f "$reports/summary.md" ]; then cat "$reports/summary.md" >> "$GITHUB_STEP_SUMMARY"; fi
        exit "$status"

    - name: Upload the reports
      if: ${{ !cancelled() && inputs.artifact-name != '' && steps.gate.outputs.reports != '' }}
      uses: actions/upload-artifact@v7
      with:
        name: ${{ inputs.artifact-name }}
        path: ${{ steps.gate.outputs.reports }}
        if-no-files-found: ignore
