# shellcheck shell=bash
# Reads kernels/*/gpu/checks, which say what each stage of gpu-check runs. A line is a comment, or one of:
#
#   verify ARGUMENTS        stages 1 and 6: the program with these and --check, alone and under the sanitizers
#   peer FILE               a program beside the checks, for the compare lines after it. It takes their arguments
#                           and writes result lines. First it gets --prepare and all those lines, and may exit 77.
#                           $KERNLAP_PYTHON, or else python3, runs one that ends in .py
#   compare ARGUMENTS       stage 2: time the program, and then the peer
#   time ARGUMENTS          stage 3: time the program, which verifies too
#   models ARGUMENTS        stage 3: run kernlap-models, if the host has a PyTorch for the device
#   small-models ARGUMENTS  the same in stage 1, for its checks alone
#   noise NAME ARGUMENTS    stage 4: record the first row's samples, in process after process
#   setting -DNAME=VALUE    stage 5: one more build, with these macros
#   search ARGUMENTS        stage 5: time every build
#   program collectives     the verify and time lines after it are for that program, and no sanitizer runs it
#
# As in a shell, a line with {A,B} stands for one with A and one with B.

# shellcheck disable=SC2034 # gpu-check reads them
verifications=() comparisons=() timings=() models=() small_models=() noises=() settings=() searches=()

# Prints the lines that one stands for.
expand() {
    local braces='^([^{]*)\{([^{}]*)\}(.*)$' before after choices choice
    [[ $1 =~ $braces ]] || { echo "$1" && return; }
    before=${BASH_REMATCH[1]} after=${BASH_REMATCH[3]}
    IFS=, read -ra choices <<<"${BASH_REMATCH[2]}"
    for choice in "${choices[@]}"; do
        expand "$before$choice$after"
    done
}

# add ARRAY LINE
add() {
    local -n lines=$1
    mapfile -t -O ${#lines[@]} lines < <(expand "$2")
}

# An entry of verifications or timings starts with its program, and one of comparisons with its peer.
read_checks() {
    local file=$1 number=0 peer='' program=benchmarks verb arguments
    while read -r verb arguments || [ -n "$verb" ]; do
        number=$((number + 1)) verb=${verb%$'\r'} arguments=${arguments%$'\r'}
        case $verb:$arguments in
        : | '#'*) ;;
        verify:?*) add verifications "$program $arguments" ;;
        peer:?*) peer=${file%/*}/$arguments ;;
        compare:?*)
            [ -n "$peer" ] || refuse "$file:$number: compare needs a peer line before it"
            comparisons+=("$peer $arguments")
            ;;
        time:?*) add timings "$program $arguments" ;;
        models:?*) add models "$arguments" ;;
        small-models:?*) add small_models "$arguments" ;;
        noise:?*' '?*) add noises "$arguments" ;;
        setting:-D?*) add settings "$arguments" ;;
        search:?*) add searches "$arguments" ;;
        program:collectives) program=$arguments ;;
        *) refuse "$file:$number: \"$verb $arguments\" is none of the forms in kernels/scripts/gpu-checks.sh" ;;
        esac
    done <"$file"
}
