# shellcheck shell=bash
# What the action's scripts share. Each of them is one step of action.yml or a workflow, which sets its KERNLAP_* variables.
set -euo pipefail

# Fails the step with an annotation. An input may be quoted in it, so it is kept to one line.
fail() {
    local message=${1//'%'/%25}
    printf '::error::kernlap: %s\n' "${message//[$'\r\n']/ }" >&2
    exit 2
}

require_plan() {
    [ -f "$KERNLAP_FOLDER/plan/plan.json" ] ||
        fail "there is no plan, so nothing was measured: see why the plan job failed, or whether its artifact has expired"
}

set_output() {
    printf '%s=%s\n' "$1" "$2" >>"$GITHUB_OUTPUT"
}

# A scheduled run has no inputs at all, so empty is false. A typo must not be.
is_true() {
    case ${2,,} in
    true) return 0 ;;
    false | '') return 1 ;;
    *) fail "the input $1 must be true or false, not \"$2\"" ;;
    esac
}

options=()

# Adds --NAME=VALUE to `options`, unless the value is blank.
add_option() {
    if [[ $2 =~ [^[:space:]] ]]; then
        options+=("--$1=$2")
    fi
}

# Goes to the head's folder, and sets `base` to the base's as an absolute path, or to nothing.
enter_head() {
    base=
    if [ -n "${KERNLAP_BASE_DIR-}" ]; then
        # shellcheck disable=SC2034 # for the caller
        base=$(CDPATH='' cd -- "$KERNLAP_BASE_DIR" 2>/dev/null && pwd) || fail "base-dir \"$KERNLAP_BASE_DIR\" is no folder"
    fi
    CDPATH='' cd -- "${KERNLAP_HEAD_DIR:-.}" 2>/dev/null || fail "head-dir \"$KERNLAP_HEAD_DIR\" is no folder"
}

# Adds --NAME=LINE for each line of $2 that is not blank.
add_each_line() {
    local line
    while IFS= read -r line; do
        add_option "$1" "$line"
    done <<<"$2"
}

# Anywhere else an upload would succeed, and be gone with the job. OWNER/REPOSITORY is the likely slip.
check_store_lasts() {
    local path=${1#file://}
    [[ $path != none && $path != *://* && ! $path =~ ^[^/]+@[^/]+: ]] || return 0
    if [[ $path != /* || ${RUNNER_ENVIRONMENT-} == github-hosted || $path/ == "$GITHUB_WORKSPACE"/* ||
        $path/ == "$RUNNER_TEMP"/* ]]; then
        fail "the store \"$1\" would not outlast this job; give a git URL such as $GITHUB_SERVER_URL/OWNER/REPOSITORY, or on a self-hosted runner an absolute path outside the workspace"
    fi
}

# Adds the store's options, and leaves its token in KERNLAP_STORE_TOKEN. $1 names the option, if it is not --store.
# shellcheck disable=SC2120 # most callers need no argument
add_store() {
    local store=${KERNLAP_STORE:-$GITHUB_SERVER_URL/$GITHUB_REPOSITORY}
    check_store_lasts "$store"
    # The job's own token goes to GitHub and to no other server.
    if [[ -z $KERNLAP_STORE_TOKEN && $store == "$GITHUB_SERVER_URL"/* ]]; then
        export KERNLAP_STORE_TOKEN=$KERNLAP_JOB_TOKEN
    fi
    export TMPDIR=$RUNNER_TEMP # which is emptied even if the job is killed
    if [ "$store" != none ]; then
        add_option "${1:-store}" "$store"
        add_option store-refs "$KERNLAP_STORE_REFS"
    fi
}
