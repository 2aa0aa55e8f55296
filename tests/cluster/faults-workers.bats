#!/usr/bin/env bats
# A GPU that hangs, crashes or errs costs only its own results.
# shellcheck disable=SC2154 # jobs.bash sets line.

load jobs

dawdle() {
    place a:1 a:1:dawdle=0.5 -- --tests stream --set stream.loops=34
    local status=0 began=$SECONDS
    BATS_TEST_TMPDIR=$BATS_FILE_TMPDIR launch "${line[@]}" || status=$?
    echo "$status $((SECONDS - began))" >ending
}

# The last test's run takes half a minute of sleep, so it goes on beside the others.
setup_file() { cd "$BATS_FILE_TMPDIR" && start dawdle; }
teardown_file() { await test -s "$BATS_FILE_TMPDIR/ending"; }
setup() { enter_scratch; }
teardown() { expect_nothing_left; }

@test "a hang in a test is named by host, GPU and test, and nobody waits for it again" {
    place a:1 a:1:hang b:1 b:1 -- --tests stream,alignment,hostlink,peer,nccl --timeout 4s
    run launch "${line[@]}"
    expect_status 1
    expect_text "FAIL a 0000:28:00.0: stream"
    expect_failures .rank '[1]'
    expect_statuses stream '["ok", "timeout", "ok", "ok"]'
    expect_statuses hostlink '["ok", "skipped", "ok", "ok"]'
    expect_statuses nccl '["ok", "skipped", "ok", "ok"]'
    expect_json r.jsonl 'map(select(.status == "timeout")) | length == 1'
}

@test "hangs and crashes while listing or opening GPUs fail those ranks alone" {
    place a:1 a:1:hang-at-start a:1:hang-at-open a:1:crash-at-start -- --tests stream --timeout 3s
    run launch "${line[@]}"
    expect_status 1
    expect_text "while listing GPUs"
    expect_text "while opening its GPU"
    expect_failures '.rank, .symptoms[].rank' '[1, 2, 3]'
    expect_statuses stream '["ok"]'
}

@test "a worker that cannot be killed is abandoned" {
    place a:1 a:1:unkillable -- --tests stream,alignment --timeout 3s
    run launch "${line[@]}"
    [[ $output != *"only a hang here"* ]] || skip "ptrace is not allowed"
    expect_status 1
    expect_text "could not be killed, and was abandoned"
    expect_statuses alignment '["ok", "skipped"]'
    # The simulator's tracer lets go after ten seconds; its worker is dead already.
    kill -KILL "$(own_processes gpuperf-worker)" || true
}

@test "after a crash or a sticky error a new worker runs the remaining tests" {
    place a:1:crash=alignment a:1:sticky-error=alignment a:1 -- --tests stream,alignment,matadd
    run launch "${line[@]}"
    expect_status 1
    expect_text "signal 11"
    expect_failures .rank '[0, 1]'
    expect_statuses alignment '["crash", "error", "ok"]'
    expect_statuses matadd '["ok", "ok", "ok"]'
}

@test "a killed worker is a crash, and a stopped one a hang" {
    need_open_mpi
    place a:2:hang=alignment a:1 -- --tests stream,alignment,matadd --timeout "$HOLD"
    start launch "${line[@]}"
    await has_records 4 result
    signal_worker KILL 0
    signal_worker STOP 1
    finish
    expect_status 1
    expect_statuses alignment '["crash", "timeout", "ok"]'
    expect_statuses matadd '["ok", "skipped", "ok"]'
}

@test "a worker inherits no variable that would change what it measures" {
    local withheld=(OMP_THREAD_LIMIT=1 GOMP_CPU_AFFINITY=0 CUDA_LAUNCH_BLOCKING=1 CUDA_DEVICE_MAX_CONNECTIONS=1
        NVIDIA_TF32_OVERRIDE=0 CUBLAS_EMULATE_DOUBLE_PRECISION=1 NVML_MPS_DEVICE_ENUMERATION=1)
    local kept=(CUDA_DEVICE_ORDER=PCI_BUS_ID NCCL_DEBUG=WARN) worker
    start env "${withheld[@]}" "${kept[@]}" GPUPERF_SIM_FAULT=hang "$SIM" --tests stream --timeout "$HOLD" -o r.jsonl
    await has_records 1 rank
    worker=$(own_processes gpuperf-worker)
    tr '\0' '\n' <"/proc/$worker/environ" >inherited
    kill -KILL "$worker"
    finish
    run grep -xFf <(printf '%s\n' "${withheld[@]}" "${kept[@]}") inherited
    [[ $(sort <<<"$output" | xargs) == "${kept[*]}" ]]
}

@test "a GPU that dawdles for longer than the default deadline is not called hung" {
    cd "$BATS_FILE_TMPDIR"
    await test -s ending
    read -r status seconds <ending
    output=$(<job.log)
    expect_status 0
    expect_statuses stream '["ok", "ok"]'
    # Otherwise the test would prove nothing.
    ((seconds > 30))
}
