# shellcheck shell=bash
# Reads the input secret-env. It has the form of GITHUB_ENV: NAME=VALUE lines, and blocks from NAME<<END to END.

# Sets `secret_variables` to a list of NAME=VALUE. Any part of a line may be a secret, so errors give only its number.
parse_secret_env() {
    local assignment='^[[:blank:]]*([A-Za-z_][A-Za-z0-9_]*)=(.*)$'
    local block_start='^[[:blank:]]*([A-Za-z_][A-Za-z0-9_]*)<<(.+)$'
    local line number=0 block_name='' block_end block_value
    secret_variables=()
    while IFS= read -r line; do
        number=$((number + 1))
        if [[ -n $block_name && $line == "$block_end" ]]; then
            secret_variables+=("$block_name=${block_value%$'\n'}")
            block_name=
        elif [ -n "$block_name" ]; then
            block_value+=$line$'\n'
        elif [[ $line =~ $assignment ]]; then
            secret_variables+=("${BASH_REMATCH[1]}=${BASH_REMATCH[2]}")
        elif [[ $line =~ $block_start ]]; then
            block_name=${BASH_REMATCH[1]}
            block_end=${BASH_REMATCH[2]}
            block_value=
        elif [[ $line =~ [^[:space:]] ]]; then
            fail "line $number of secret-env is not NAME=VALUE; put a value of several lines between NAME<<END and END"
        fi
    done < <(printf '%s\n' "$1") # an older bash would write a here-string to a file
    [ -z "$block_name" ] || fail "in secret-env, a block that begins with NAME<<END has no line that ends it"
}

# Exports each variable, and names it in KERNLAP_SECRETS, so that run-shard masks its value.
export_secret_env() {
    parse_secret_env "${KERNLAP_SECRET_ENV-}"
    unset KERNLAP_SECRET_ENV
    local variable
    for variable in "${secret_variables[@]}"; do
        export "${variable?}"
        export KERNLAP_SECRETS=${KERNLAP_SECRETS:+$KERNLAP_SECRETS,}${variable%%=*}
    done
}
