# shellcheck shell=bash
# Reads variables out of the makefiles, so that they stay the one description of the build where there is no make.
# It knows plain assignments, references to other variables, wildcard, sort and filter-out, and refuses the rest.

makefiles=$(sed -e :join -e '/\\$/{N;s/\\\n//;bjoin' -e '}' Makefile kernels/*.mk kernels/*/*.mk)

# evaluate TEXT: the value of $(TEXT), which has no reference left inside it.
evaluate() {
    local word words=() pattern
    # shellcheck disable=SC2086,SC2053 # they are patterns
    case $1 in
    'wildcard '*) for word in ${1#* }; do [ ! -e "$word" ] || words+=("$word"); done ;;
    'sort '*) mapfile -t words < <(printf '%s\n' ${1#* } | LC_ALL=C sort -u) ;;
    'filter-out '*)
        pattern=${1%%,*} pattern=${pattern#* }
        for word in ${1#*,}; do [[ $word == ${pattern/\%/*} ]] || words+=("$word"); done
        ;;
    *[!A-Za-z0-9_]*) echo "only make can work out \$($1)" >&2 && return 2 ;;
    *) make_variable "$1" && return || return 2 ;;
    esac
    echo "${words[*]}"
}

# make_variable NAME: prints its value, which is empty if nothing assigns it.
make_variable() {
    local text value innermost='^(.*)\$\(([^()]*)\)(.*)$' parts
    text=$(sed -nE "s/^$1 [:+?]?= *//p" <<<"$makefiles" | paste -sd ' ')
    while [[ $text =~ $innermost ]]; do
        parts=("${BASH_REMATCH[@]}")
        value=$(evaluate "${parts[2]}") || return
        text=${parts[1]}$value${parts[3]}
    done
    echo "$text"
}
