# shellcheck shell=bash
# The steps of one stage of gpu-check: each has a part of the stage's time, a log and a file of result lines.

passed=0 failed=0

# Each step is a process group of its own, which a key at the terminal does not reach.
trap 'kill $(jobs -p) 2>/dev/null; exit 130' INT TERM HUP

# begin_stage FOLDER SECONDS
begin_stage() {
    results=$1 deadline=$((SECONDS + $2)) step_number=0 steps_left=1 started=()
}

say() {
    printf '%s\n' "$@" | tee -a "$results/report.txt"
}

# take_turn WEIGHT: sets `limit` for the next of `steps_left`. It may take up to three times an equal share, as
# most steps are quick and leave theirs to the others. Only the last may take all, so one that hangs starves none.
take_turn() {
    local weight=$1 left=$((deadline - SECONDS))
    ((steps_left >= weight)) || steps_left=$weight
    limit=$((left > 0 ? (3 * weight * left + steps_left + 2 * weight - 1) / (steps_left + 2 * weight) : 0))
    steps_left=$((steps_left - weight))
}

# name_step NAME: sets `stem`, which starts the names of its files.
name_step() {
    local words
    words=$(tr -cs 'A-Za-z0-9_' - <<<"$1")
    words=${words:0:80}
    printf -v stem '%s/%03d-%s' "$results" $((++step_number)) "${words%-}"
}

# launch COMMAND...: starts it in the background, for at most `limit`. Its status is 124 if that is too little.
launch() {
    echo "\$ $*" >>"$stem.log"
    if [ "$limit" -gt 0 ]; then
        KERNLAP_RESULTS=$stem.jsonl timeout --kill-after=3 "$limit" "$@" </dev/null >>"$stem.log" 2>&1 &
    else
        (exit 124) &
    fi
}

# attempt NAME COMMAND...: runs the next step, and has its status.
attempt() {
    take_turn 1
    name_step "$1"
    launch "${@:2}"
    wait $!
}

last_words() {
    sed 1d "$stem.log" | tail -n "${1:-1}"
}

# tally STATUS NAME: judges the step of `stem`.
tally() {
    if [ "$1" -eq 0 ]; then
        say "ok - $2"
        passed=$((passed + 1))
        return
    fi
    failed=$((failed + 1))
    say "not ok - $2"
    [ "$1" -ne 124 ] || say "    its $limit s are up; GPU_CHECK_SECONDS allows more"
    last_words 20 | sed 's/^/    /' | tee -a "$results/report.txt"
    return 1
}

# start NAME COMMAND...: one of several that share a turn, because none of them is timed.
start() {
    name_step "$1"
    launch "${@:2}"
    started+=("$!" "$stem" "$1")
}

tally_started() {
    local i
    for ((i = 0; i < ${#started[@]}; i += 3)); do
        stem=${started[i + 1]}
        wait "${started[i]}"
        tally $? "${started[i + 2]}"
    done
    started=()
}
