# Jobs in the background, their processes, and what they must leave behind.
# shellcheck disable=SC2034 # HOLD, status and output are read by the tests.

load ../helpers

# await COMMAND...: until it succeeds. The deadline only keeps a broken test from hanging.
await() {
    local end=$((SECONDS + 90))
    until "$@" &>/dev/null; do
        ((SECONDS < end)) || { echo "gave up waiting for: $*" >&2 && return 1; }
        sleep 0.1
    done
}

# own_processes NAME [VARIABLE=VALUE]: those that this test started, known by their environment.
own_processes() {
    local mark=BATS_TEST_TMPDIR=$BATS_TEST_TMPDIR
    pgrep -x "$1" | sed 's|.*|/proc/&/environ|' | xargs -r grep -slzxF "$mark" |
        xargs -r grep -slzxF "${2-$mark}" | cut -d/ -f3
}

# Other launchers number their ranks in other variables, and have other exit statuses.
need_open_mpi() {
    [[ $("${MPIRUN:-mpirun}" --version) == *"Open MPI"* ]] || skip "written for Open MPI's mpirun"
}

# A hung worker holds a run open until its deadline. A test must cause its fault before then.
HOLD=10s

# signal_program NAME SIGNAL RANK
signal_program() {
    kill "-$2" "$(own_processes "$1" "PMIX_RANK=$3")" && return
    [[ ! -e job.log ]] || cat job.log >&2
    return 1
}

signal_rank() {
    signal_program gpuperf-sim "$@"
}

signal_worker() {
    signal_program gpuperf-worker "$@"
}

nothing_is_left() {
    [[ ! $(own_processes 'gpuperf-(sim|worker)') ]]
}

# Fails the test if a rank or a worker outlives its job, and then ends them.
expect_nothing_left() {
    local tries pids
    for ((tries = 0; tries < 100; tries++)); do
        nothing_is_left && return
        sleep 0.1
    done
    mapfile -t pids < <(own_processes 'gpuperf-(sim|worker)|mpirun')
    ps -f "${pids[@]}" >&2
    kill -KILL "${pids[@]}"
    return 1
}

# start COMMAND...: in the background, as $job. finish then sets status and output, as `run` does.
start() {
    "$@" &>job.log </dev/null 3>&- &
    job=$!
}

has_ended() {
    [[ ! -e /proc/$job/exe ]]
}

finish() {
    await has_ended
    status=0
    wait "$job" || status=$?
    output=$(<job.log)
}

# has_records COUNT TYPE [FILE]
has_records() {
    (($(grep -c "^{\"type\": *\"$2\"" "${3-r.jsonl}") >= $1))
}

# expect_statuses TEST JSON: each rank's status in r.jsonl, in the order of the ranks.
expect_statuses() {
    expect_json r.jsonl "map(select(.type == \"result\" and .test == \"$1\"))
        | sort_by(.rank) | map(.status) == $2"
}

# expect_failures FILTER JSON [FILE]: the distinct values of the filter over the report's failures.
expect_failures() {
    expect_json "${3-r.json}" "[.findings[] | select(.severity == \"fail\") | $1] | unique == $2"
}

# place NODE:RANKS[:FAULT]... -- OPTION...: sets $line to mpirun's arguments for simulated nodes.
# A node that is given several times has all of those ranks, and one GPU for each.
# Simulated kernels take real CPU time: on two cores, a full stream could miss a short deadline.
place() {
    local brief=(--set stream.operations=copy --set stream.blocks=256)
    local groups=() group node ranks fault
    local -A gpus=()
    while [[ $1 != -- ]]; do
        IFS=: read -r node ranks fault <<<"$1"
        gpus[$node]=$((${gpus[$node]-0} + ranks))
        groups+=("$1") && shift
    done
    line=()
    for group in "${groups[@]}"; do
        IFS=: read -r node ranks fault <<<"$group"
        line+=(${line:+:} -np "$ranks" env "GPUPERF_SIM_HOST=$node" "GPUPERF_SIM_GPUS=${gpus[$node]}"
            ${fault:+"GPUPERF_SIM_FAULT=$fault"} "$SIM" -o r.jsonl -o r.json "${brief[@]}" "${@:2}")
    done
}
