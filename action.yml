name: Headwater check
description: Fails a pull request whose SQL, Python or dbt changes would break something downstream.
branding: {icon: git-merge, color: blue}

inputs:
  paths:
    description: The files or folders to check, one on each line.
    default: "."
  store:
    description: A store that is built from the main branch. Without one, the base revision is compared with.
    default: ""
  base:
    description: The git revision to compare with, where there is no store. By default, that before the change.
    default: ""
  state:
    description: The folder of dbt's manifest.json for that revision, one on each line.
    default: ""
  dialect:
    description: The SQL dialect, unless headwater.toml gives it.
    default: ""
  namespace:
    description: The tables' namespace, unless headwater.toml gives it.
    default: ""
  comment:
    description: Whether to keep the report in a comment. It needs the permission `pull-requests write`.
    default: "false"

outputs:
  report:
    description: The path of the Markdown report.
    value: ${{ runner.temp }}/headwater.md

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with: {python-version: "3.12", update-environment: false}

    - id: install
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/headwater"
        "$RUNNER_TEMP/headwater/bin/pip" install --quiet -c "$GITHUB_ACTION_PATH/constraints.txt" "$GITHUB_ACTION_PATH"

    - id: check
      shell: bash
      env:
        PATHS: ${{ inputs.paths }}
        STORE: ${{ inputs.store }}
        BASE: ${{ inputs.base }}
        EVENT_BASE: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha || github.event.before }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
        STATE: ${{ inputs.state }}
        DIALECT: ${{ inputs.dialect }}
        NAMESPACE: ${{ inputs.namespace }}
      run: |
        report="$RUNNER_TEMP/headwater.md"
        rm -f "$report"
        options=(--format github --report "$report")
        if [ -n "$STORE" ]; then
          options+=(--store "$STORE")
        elif [ -n "$BASE" ]; then
          options+=(--base "$BASE")
        elif [[ $GITHUB_REF == refs/pull/*/merge && $(git rev-parse HEAD) == "$GITHUB_SHA" ]]; then
          # The pull request is merged into the tip of its base, which may be later than the event says.
          options+=(--base "$(git cat-file commit HEAD | awk '$1 == "parent" && !seen++ {print $2}')")
        elif [[ $EVENT_BASE =~ ^0*$ ]]; then
          options+=(--base "origin/$DEFAULT_BRANCH")  # a new branch, or a run that no change started
        else
          options+=(--base "$EVENT_BASE")
        fi
        while IFS= read -r state; do if [ -n "$state" ]; then options+=(--state "$state"); fi; done <<< "$STATE"
        if [ -n "$DIALECT" ]; then options+=(--dialect "$DIALECT"); fi
        if [ -n "$NAMESPACE" ]; then options+=(--namespace "$NAMESPACE"); fi
        paths=()
        while IFS= read -r path; do if [ -n "$path" ]; then paths+=("$path"); fi; done <<< "$PATHS"
        status=0
        "$RUNNER_TEMP/headwater/bin/headwater" check "${options[@]}" -- "${paths[@]}" || status=$?
        if [ ! -f "$report" ]; then printf '## Headwater: The check could not run\n\nIts log says why.\n' > "$report"; fi
        cat "$report" >> "$GITHUB_STEP_SUMMARY"
        exit "$status"

    - id: comment
      if: ${{ !cancelled() && steps.install.outcome == 'success' && inputs.comment == 'true' && github.event.pull_request }}
      shell: bash
      continue-on-error: true  # a pull request from a fork may not write
      env:
        GH_TOKEN: ${{ github.token }}
        GH_ENTERPRISE_TOKEN: ${{ github.token }}
        NUMBER: ${{ github.event.pull_request.number }}
      run: |
        comments="$GITHUB_API_URL/repos/$GITHUB_REPOSITORY/issues/$NUMBER/comments"
        ours='.[] | select(.user.type == "Bot" and (.body | startswith("## Headwater:"))) | .url'
        earlier=$(gh api --paginate "$comments" --jq "$ours" | tail -n 1)
        if [ -n "$earlier" ]; then method=PATCH; else method=POST; fi
        gh api --silent --method "$method" "${earlier:-$comments}" --field "body=@$RUNNER_TEMP/headwater.md"
