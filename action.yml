name: Gaze
description: Prove which promises of a change its tests check, and gate on that.
branding:
  icon: eye
  color: purple

inputs:
  base:
    description: The git ref that the change is compared with. With none, the whole project is reported.
    default: ${{ github.base_ref && format('origin/{0}', github.base_ref) || github.event.merge_group.base_sha }}
  min-change-coverage:
    description: Fail if the contract coverage of the change is lower. Empty turns this gate off.
    default: "80"
  args:
    description: More arguments for `gaze check`, quoted as for a shell. Nothing in them is expanded.
    default: ""
  fixes:
    description: Whether to add the assertions that `gaze fix` can prove to the summary, as a diff.
    default: "true"
  working-directory:
    description: The project's folder.
    default: .
  cache:
    description: Whether to keep `.gaze/cache` between runs.
    default: "true"

outputs:
  json:
    description: The path of the JSON report.
    value: ${{ steps.install.outputs.folder }}/report.json
  sarif:
    description: The path of the SARIF report.
    value: ${{ steps.install.outputs.folder }}/report.sarif
  markdown:
    description: The path of the summary, for a comment.
    value: ${{ steps.install.outputs.folder }}/report.md
  patch:
    description: The path of the proved fixes, for `patch -p1` in the project's folder.
    value: ${{ steps.install.outputs.folder }}/fixes.patch

runs:
  using: composite
  steps:
    # Gaze gets a Python of its own, and leaves the project's as it is.
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.13"
        update-environment: false

    - id: install
      name: Install Gaze
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        folder=$(mktemp -d "$RUNNER_TEMP/gaze.XXXXXX")
        "$PYTHON" -m venv "$folder/venv"
        "$folder/venv/bin/python" -m pip install --quiet --no-compile --disable-pip-version-check "$GITHUB_ACTION_PATH"
        echo "folder=$folder" >> "$GITHUB_OUTPUT"

    - id: restore
      if: inputs.cache == 'true'
      uses: actions/cache/restore@v5
      with:
        path: ${{ inputs.working-directory }}/.gaze/cache
        key: gaze-${{ runner.os }}-${{ github.job }}-${{ strategy.job-index }}-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: gaze-${{ runner.os }}-${{ github.job }}-${{ strategy.job-index }}-

    - id: check
      name: Check the change
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        FOLDER: ${{ steps.install.outputs.folder }}
        BASE: ${{ inputs.base }}
        MINIMUM: ${{ inputs.min-change-coverage }}
        ARGUMENTS: ${{ inputs.args }}
      run: '"$FOLDER/venv/bin/python" -I "$GITHUB_ACTION_PATH/scripts/action.py" check'

    - id: fix
      name: Prove fixes
      if: ${{ !cancelled() && inputs.fixes == 'true' && inputs.base != '' && steps.check.outcome != 'skipped' }}
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        FOLDER: ${{ steps.install.outputs.folder }}
        BASE: ${{ inputs.base }}
        ARGUMENTS: ${{ inputs.args }}
      run: '"$FOLDER/venv/bin/python" -I "$GITHUB_ACTION_PATH/scripts/action.py" fix'

    # Also after a failed gate: the next push then proves only what it changes.
    - if: ${{ !cancelled() && inputs.cache == 'true' && steps.check.outcome != 'skipped' }}
      uses: actions/cache/save@v5
      with:
        path: ${{ inputs.working-directory }}/.gaze/cache
        key: ${{ steps.restore.outputs.cache-primary-key }}
