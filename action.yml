name: testhint
description: Reviews a Java pull request with one-token fixes and test statements that its own Maven build confirmed.
branding:
  icon: check-circle
  color: green

inputs:
  command:
    description: "`check` builds and writes a report. `post` turns reports into a review, in a job of its own."
    default: check
  base:
    description: The commit to compare with.
    default: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha || github.event.before }}
  budget:
    description: Seconds to spend on checking.
  no-build:
    description: "`true` compiles and runs nothing."
    default: "false"
  fail-on:
    description: The level at which a finding fails the job (`error`, `warning` or `never`).
  model:
    description: A further model, by hub name or folder. On a GPU runner, the default is EngineeringSoftware/teco.
  device:
    description: Where the models run (`auto`, `cpu` or `cuda`).
    default: auto
  shard:
    description: This job's part of the change, as I/N.
  sensitivity:
    description: How readily tokens are flagged (`low` or `high`).
  working-directory:
    description: The folder of the checkout.
    default: .
  artifact:
    description: The prefix of the artifacts that carry reports from `check` to `post`. Empty for none.
    default: testhint-report
  reports:
    description: The folder in which `post` reads every JSON file. Artifacts are downloaded to it.
    default: ${{ runner.temp }}/testhint-reports
  max-comments:
    description: How many findings get a comment, from 0 to 50.
    default: "10"
  token:
    description: The token with which `post` downloads reports and writes the review. `check` never gets it.
    default: ${{ github.token }}

outputs:
  findings:
    description: The number of findings.
    value: ${{ steps.check.outputs.findings || steps.post.outputs.findings }}
  errors:
    description: How many of them are errors.
    value: ${{ steps.check.outputs.errors || steps.post.outputs.errors }}
  warnings:
    description: How many of them are warnings.
    value: ${{ steps.check.outputs.warnings || steps.post.outputs.warnings }}
  skipped:
    description: How many things were not checked.
    value: ${{ steps.check.outputs.skipped || steps.post.outputs.skipped }}
  report:
    description: The path of the JSON report that `check` wrote.
    value: ${{ steps.check.outputs.report }}
  sarif:
    description: The path of the same report as SARIF.
    value: ${{ steps.check.outputs.sarif }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
      with:
        python-version: "3.13"
        update-environment: false

    - id: environment
      name: Choose the environment
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_DEVICE: ${{ inputs.device }}
        INPUT_MODEL: ${{ inputs.model }}
        INPUT_WORKING_DIRECTORY: ${{ inputs.working-directory }}
      run: |
        "$PYTHON" -I "$GITHUB_ACTION_PATH/bot/action/environment.py" plan >> "$GITHUB_OUTPUT"

    # A build can write caches, so the job that holds the write token restores none.
    - id: environment-cache
      if: inputs.command == 'check'
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.environment.outputs.folder }}
        key: testhint-python-${{ runner.os }}-${{ runner.arch }}-${{ steps.environment.outputs.name }}

    - name: Install testhint
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        FOLDER: ${{ steps.environment.outputs.folder }}
        RUNTIME: ${{ steps.environment.outputs.runtime }}
        EXTRAS: ${{ steps.environment.outputs.extras }}
      run: |
        "$PYTHON" -I "$GITHUB_ACTION_PATH/bot/action/environment.py" install

    - if: inputs.command == 'check' && steps.environment-cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.environment.outputs.folder }}
        key: ${{ steps.environment-cache.outputs.cache-primary-key }}

    # These two keys are prefixes. A saved cache's key ends in a digest of the files that it holds.
    - id: maven-cache
      if: inputs.command == 'check' && inputs.no-build != 'true'
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: |
          ~/.m2/repository
          ~/.m2/wrapper
        key: testhint-maven-${{ runner.os }}-${{ hashFiles('**/pom.xml') }}-
        restore-keys: testhint-maven-${{ runner.os }}-${{ hashFiles('**/pom.xml') }}-

    - id: model-cache
      if: inputs.command == 'check'
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ runner.temp }}/testhint/cache/models
        key: testhint-models-${{ steps.environment.outputs.name }}-
        restore-keys: testhint-models-${{ steps.environment.outputs.name }}-

    - id: check
      name: Check
      if: inputs.command == 'check'
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        PYTHON: ${{ steps.environment.outputs.python }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_BUDGET: ${{ inputs.budget }}
        INPUT_NO_BUILD: ${{ inputs.no-build }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_MODEL: ${{ inputs.model }}
        INPUT_DEVICE: ${{ inputs.device }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_SENSITIVITY: ${{ inputs.sensitivity }}
      run: |
        "$PYTHON" -I -X utf8 -m testhint_bot.action check

    # The next three steps also follow a check that failed the job over a finding.
    - if: ${{ !cancelled() && steps.check.outputs.report && inputs.artifact }}
      uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
      with:
        name: ${{ inputs.artifact }}-${{ steps.check.outputs.shard }}
        path: |
          ${{ steps.check.outputs.report }}
          ${{ steps.check.outputs.sarif }}
        overwrite: true
        retention-days: 7

    - if: >-
        !cancelled() && inputs.no-build != 'true' && steps.check.outputs.maven-files
        && !endsWith(steps.maven-cache.outputs.cache-matched-key, steps.check.outputs.maven-files)
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: |
          ~/.m2/repository
          ~/.m2/wrapper
        key: ${{ steps.maven-cache.outputs.cache-primary-key }}${{ steps.check.outputs.maven-files }}

    - if: >-
        !cancelled() && steps.check.outputs.model-files
        && !endsWith(steps.model-cache.outputs.cache-matched-key, steps.check.outputs.model-files)
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ runner.temp }}/testhint/cache/models
        key: ${{ steps.model-cache.outputs.cache-primary-key }}${{ steps.check.outputs.model-files }}

    # Only another run's artifacts need a token, and it then needs `actions: read`.
    - if: inputs.command == 'post' && inputs.artifact
      uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
      with:
        pattern: ${{ inputs.artifact }}-*
        path: ${{ inputs.reports }}
        run-id: ${{ github.event.workflow_run.id || github.run_id }}
        github-token: ${{ github.event.workflow_run && inputs.token || '' }}

    - id: post
      name: Post
      if: inputs.command == 'post'
      shell: bash
      env:
        PYTHON: ${{ steps.environment.outputs.python }}
        GITHUB_TOKEN: ${{ inputs.token }}
        INPUT_REPORTS: ${{ inputs.reports }}
        INPUT_MAX_COMMENTS: ${{ inputs.max-comments }}
      run: |
        "$PYTHON" -I -X utf8 -m testhint_bot.action post
